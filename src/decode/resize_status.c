#include "decode/resize_status.h"

#include "base/text.h"

enum resize { NO_RESIZE, UNDER_WAY, INFEASIBLE };

/* Before v1.33 the state was the field status.resize, and since then it is two conditions. */
static enum resize resize_of(struct value status)
{
    const char *reason = text_at(status, "resize");
    enum resize resize = *reason ? UNDER_WAY : NO_RESIZE;
    EACH_CHILD (condition, value_at(status, "conditions")) {
        const char *type = text_at(condition.value, "type");
        if (same(type, "PodResizePending"))
            reason = text_at(condition.value, "reason");
        if (same(type, "PodResizePending") || same(type, "PodResizeInProgress"))
            resize = UNDER_WAY;
    }
    return same(reason, "Infeasible") ? INFEASIBLE : resize;
}

static void raise_requests(struct decoder *decoder, json_t *requests, struct value held)
{
    EACH_CHILD (amount, held) {
        struct brief room;
        const char *text = value_scalar(amount.value, &room);
        const char *asked = json_string_value(json_object_get(requests, amount.key));
        if (!asked ||
            decode_quantity(decoder, amount.key, text) > decode_quantity(decoder, amount.key, asked))
            json_object_set_new(requests, amount.key, json_string(text));
    }
}

static void count_statuses(struct decoder *decoder, const json_t *containers, struct value statuses,
                           enum resize resize)
{
    json_t *by_name = json_object();
    for (size_t i = 0; i < json_array_size(containers); i++) {
        json_t *container = json_array_get(containers, i);
        json_object_set(by_name, json_string_value(json_object_get(container, "name")), container);
    }
    EACH_CHILD (status, statuses) {
        json_t *container = json_object_get(by_name, text_at(status.value, "name"));
        if (!container || !value_exists(value_at(status.value, "resources")))
            continue;
        json_t *requests =
            member_or_create(member_or_create(container, "resources", json_object), "requests", json_object);
        if (resize == INFEASIBLE)
            json_object_clear(requests);
        raise_requests(decoder, requests, value_at(status.value, "resources.requests"));
        raise_requests(decoder, requests, value_at(status.value, "allocatedResources"));
    }
    json_decref(by_name);
}

sym spec_during_resize(struct decoder *decoder, sym spec, struct value status)
{
    enum resize resize = decoder->failed ? NO_RESIZE : resize_of(status);
    if (resize == NO_RESIZE)
        return spec;
    json_t *tree = json_loads(catalog_text(decoder->catalog, spec), 0, NULL);
    count_statuses(decoder, json_object_get(tree, "containers"), value_at(status, "containerStatuses"),
                   resize);
    count_statuses(decoder, json_object_get(tree, "initContainers"),
                   value_at(status, "initContainerStatuses"), resize);
    sym held = decode_intern(decoder, tree);
    decode_pod_spec(decoder, held);
    return held;
}
