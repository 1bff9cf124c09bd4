#include "input/objects/stated_release.h"

#include "base/text.h"

static kube_version version_of_image(const char *image)
{
    const char *last_part = strrchr(image, '/');
    const char *tag = strchr(last_part ? last_part : image, ':');
    return tag ? version_parse(tag + 1) : 0;
}

/* Distributions rename the image, but not the static pod or its container. */
static kube_version version_of_scheduler_pod(struct value pod)
{
    if (!same(text_at(pod, "metadata.namespace"), "kube-system"))
        return 0;
    EACH_CHILD (container, value_at(pod, "spec.containers"))
        if (same(text_at(container.value, "name"), "kube-scheduler") ||
            strstr(text_at(container.value, "image"), "kube-scheduler:"))
            return version_of_image(text_at(container.value, "image"));
    return 0;
}

void capture_stated_release(struct write *write, const char *name, struct value object)
{
    if (write->kind == KIND_NODE)
        write->release = version_parse(text_at(object, "status.nodeInfo.kubeletVersion"));
    else if (write->kind == KIND_POD && !write->release && starts_with(name, "kube-scheduler"))
        write->release = version_of_scheduler_pod(object);
}
