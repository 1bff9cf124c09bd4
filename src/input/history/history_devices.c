/* history_devices.c - gives each recorded pod the devices that its ResourceClaims show
 *
 * An allocation is an outcome, which comes and goes with a pod's binding.  So it moves from the claim's
 * versions to the pod.  A version keeps it only while the claim is reserved for something that the input
 * lacks. */
#include "base/text.h"
#include "decode/kinds/devices/resource_claim.h"
#include "input/history/history_builder.h"
#include "model/devices/specs.h"

struct device_history {
    struct trace *trace;
    struct decoder *decoder;
    struct map last_of_name; /* the index of the last pod with a namespace and name */
    uint32_t *namesakes;     /* by pod: the one before it that has its name, or NONE */
};

static struct recorded_pod *pod_named(const struct device_history *history, const struct version *version,
                                      sym name)
{
    struct recorded_pod *pods = history->trace->history.pods.at;
    uint32_t pod = map_index(&history->last_of_name, key_pair(version->object->namespace, name));
    while (pod != NONE && history->namesakes[pod] != NONE && pods[pod].created > version->time)
        pod = history->namesakes[pod];
    return pod == NONE ? NULL : &pods[pod];
}

/* See struct allocated_device.  NONE if the pod has no such claim. */
static uint32_t index_in_pod(struct decoder *decoder, const struct recorded_pod *pod,
                             const struct object *claim, struct value annotations)
{
    const struct pod_spec *spec = pod->shape->spec;
    sym name = catalog_intern(decoder->catalog, value_text(value_get(annotations, POD_CLAIM_ANNOTATION)));
    EACH (entry, spec->resource_claims)
        if (entry->claim ? entry->claim == claim->name : name && entry->name == name)
            return (uint32_t)(entry - spec->resource_claims.at);
    return value_exists(value_get(annotations, EXTENDED_RESOURCE_ANNOTATION))
               ? (uint32_t)spec->resource_claims.len
               : NONE;
}

/* A later allocation of the claim replaces an earlier one, because a binding may have failed in between. */
static void give(struct arena *arena, struct recorded_pod *pod, uint32_t index, allocated_devices allocation)
{
    VEC(struct allocated_device) all = { 0 };
    struct pod_devices *devices = ARENA_NEW(arena, struct pod_devices, 1);
    for (size_t i = 0; pod->devices && i < pod->devices->devices.len; i++)
        if (pod->devices->devices.at[i].claim != index)
            vec_push(all, pod->devices->devices.at[i]);
    EACH (device, allocation) {
        vec_push(all, *device);
        vec_last(all).claim = index;
    }
    devices->node = pod->node;
    arena_keep(arena, devices->devices, all);
    pod->devices = devices;
}

/* Return whether the input has every consumer of the claim. */
static bool give_to_pods(const struct device_history *history, const struct version *version)
{
    struct decoder *decoder = history->decoder;
    const struct resource_claim_spec *spec = version->object->decoded;
    struct value body = decode_json(decoder, version->object->body);
    bool has_all = true;
    EACH_CHILD (consumer, value_at(body, "status.reservedFor")) {
        struct recorded_pod *pod =
            same(text_at(consumer.value, "resource"), "pods")
                ? pod_named(history, version, decode_symbol(decoder, consumer.value, "name"))
                : NULL;
        uint32_t index =
            pod ? index_in_pod(decoder, pod, version->object, value_at(body, "metadata.annotations")) : NONE;
        has_all &= index != NONE;
        if (index != NONE && pod->node != NONE && (!pod->devices || version->time <= pod->ended))
            give(&decoder->catalog->arena, pod, index, spec->allocation);
    }
    return has_all;
}

static const struct object *without_status(struct decoder *decoder, const struct object *claim)
{
    json_t *body = json_loads(catalog_text(decoder->catalog, claim->body), 0, NULL);
    json_object_del(body, "status");
    return decode_object(decoder, claim->kind, (struct object_name){ claim->namespace, claim->name },
                         claim->labels->text, decode_intern(decoder, body));
}

void history_add_devices(struct trace *trace, struct decoder *decoder)
{
    if (!catalog_count(&trace->catalog, KIND_RESOURCE_CLAIM) || decoder->failed)
        return;
    struct device_history history = { trace, decoder, { 0 }, NEW(uint32_t, trace->history.pods.len) };
    for (uint32_t id = 0; id < trace->history.pods.len; id++) {
        const struct recorded_pod *pod = &trace->history.pods.at[id];
        history.namesakes[id] = map_index(&history.last_of_name, key_pair(pod->namespace, pod->name));
        if (pod->shape)
            map_set_index(&history.last_of_name, key_pair(pod->namespace, pod->name), id);
    }
    EACH (version, trace->history.versions)
        if (version->object->kind == KIND_RESOURCE_CLAIM &&
            ((const struct resource_claim_spec *)version->object->decoded)->allocation.len &&
            give_to_pods(&history, version))
            version->object = without_status(decoder, version->object);
    map_release(&history.last_of_name);
    free(history.namesakes);
}
