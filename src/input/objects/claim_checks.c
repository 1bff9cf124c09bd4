#include "input/objects/claim_checks.h"

#include "base/text.h"
#include "format/field_filter.h"

#define REQUEST_FIELDS "name deviceClassName selectors allocationMode count adminAccess tolerations capacity"

static struct value entry_named(struct value list, const char *name, size_t size)
{
    EACH_CHILD (entry, list)
        if (strlen(text_at(entry.value, "name")) == size && !memcmp(text_at(entry.value, "name"), name, size))
            return entry.value;
    return (struct value){ 0 };
}

/* `name` is REQUEST or REQUEST/SUBREQUEST. */
static bool has_request(struct value requests, const char *name)
{
    size_t size = strcspn(name, "/");
    struct value found = entry_named(requests, name, size);
    if (name[size])
        found = entry_named(value_get(found, "firstAvailable"), name + size + 1, strlen(name + size + 1));
    return value_exists(found);
}

/* Return whether the request has both a count and the mode All. */
static bool check_request(struct value request, const char *name, struct notes *notes)
{
    EACH_CHILD (field, request)
        if (!is_one_of(field.key, REQUEST_FIELDS " exactly firstAvailable"))
            notes_count_unmodelled(
                notes, "ResourceClaim", name,
                "device requests have a field that podsim does not know, which the API server "
                "may refuse; check its spelling");
    if (value_flag(value_get(request, "adminAccess")))
        notes_count_unmodelled(
            notes, "adminAccess", name,
            "claims ask for adminAccess, which the API server refuses unless the Namespace has the "
            "label resource.kubernetes.io/admin-access=true; check that it has");
    struct brief room;
    return same(text_at(request, "allocationMode"), "All") && value_exists(value_get(request, "count")) &&
           !same(value_scalar(value_get(request, "count"), &room), "0");
}

static const char *check_claim(struct value manifest, struct value devices, struct notes *notes)
{
    const char *name = text_at(manifest, "metadata.name");
    if (strstr(text_at(manifest, "apiVersion"), "/v1alpha"))
        notes_count_unmodelled(
            notes, "ResourceClaim", name,
            "claims have an alpha apiVersion, which Kubernetes has not served since v1.34; write "
            "resource.k8s.io/v1");
    struct value requests = value_get(devices, "requests");
    bool counts_all = false;
    EACH_CHILD (request, requests) {
        counts_all |= check_request(request.value, name, notes);
        counts_all |= check_request(value_get(request.value, "exactly"), name, notes);
        EACH_CHILD (alternative, value_get(request.value, "firstAvailable"))
            counts_all |= check_request(alternative.value, name, notes);
    }
    if (counts_all)
        return "a request has both a count and allocationMode: All; remove one";
    EACH_CHILD (constraint, value_get(devices, "constraints"))
        EACH_CHILD (request, value_get(constraint.value, "requests"))
            if (!has_request(requests, value_text(request.value)))
                return "a constraint names a request that the claim lacks; correct the name";
    return NULL;
}

static const char *check_containers(struct value spec, const char *list)
{
    EACH_CHILD (container, value_get(spec, list)) {
        EACH_CHILD (claim, value_at(container.value, "resources.claims")) {
            const char *name = text_at(claim.value, "name");
            if (!value_exists(entry_named(value_get(spec, "resourceClaims"), name, strlen(name))))
                return "a container names a claim that is not in the pod's resourceClaims; correct the name";
        }
    }
    return NULL;
}

const char *check_device_claims(struct value manifest, enum kind kind, struct notes *notes)
{
    if (kind == KIND_RESOURCE_CLAIM)
        return check_claim(manifest, value_at(manifest, "spec.devices"), notes);
    if (kind == KIND_RESOURCE_CLAIM_TEMPLATE)
        return value_exists(value_at(manifest, "spec.devices"))
                   ? "a template has no field spec.devices; write it under spec.spec"
                   : check_claim(manifest, value_at(manifest, "spec.spec.devices"), notes);
    struct value spec = value_at(manifest, kind == KIND_POD        ? "spec"
                                           : kind == KIND_CRON_JOB ? "spec.jobTemplate.spec.template.spec"
                                                                   : "spec.template.spec");
    const char *refusal = check_containers(spec, "containers");
    return refusal ? refusal : check_containers(spec, "initContainers");
}
