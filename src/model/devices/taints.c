/* taints.c - whether a device's taints keep a request away, and when they evict its pods */
#include "model/devices/claims.h"
#include "model/devices/records_internal.h"

static bool rule_applies(const struct device_taint_rule *rule, const struct node_device *device)
{
    return rule->has_effect && (!rule->driver || rule->driver == device->slice->driver) &&
           (!rule->pool || (rule->pool == device->slice->pool && !device->copy)) &&
           (!rule->device || rule->device == device->device->name);
}

/* The device's own taints, and then those of DeviceTaintRules.  *position starts at 0.  NULL ends them. */
static const struct taint *next_taint(const struct cluster *cluster, const struct node_device *device,
                                      size_t *position)
{
    size_t own = device->device->taints.len;
    if (*position < own)
        return &device->device->taints.at[(*position)++];
    while (*position - own < cluster->object_slots[KIND_DEVICE_TAINT_RULE]) {
        const struct object *object =
            cluster_object(cluster, KIND_DEVICE_TAINT_RULE, (uint32_t)((*position)++ - own));
        if (object && rule_applies(object->decoded, device))
            return &((const struct device_taint_rule *)object->decoded)->taint;
    }
    return NULL;
}

bool device_is_tolerated(const struct cluster *cluster, const struct device_alternative *alternative,
                         const struct node_device *device)
{
    size_t position = 0;
    for (const struct taint *taint; (taint = next_taint(cluster, device, &position));)
        if (!node_rules_tolerate(&alternative->tolerated, taint))
            return false;
    return true;
}

/* Against eviction, upstream counts only the tolerations that name the effect NoExecute. */
static usec time_tolerated(const struct device_alternative *alternative, const struct taint *taint)
{
    usec shortest = NEVER;
    for (size_t i = 0; alternative && i < alternative->tolerated.tolerations.len; i++) {
        const struct toleration *toleration = &alternative->tolerated.tolerations.at[i];
        if (toleration->effect != EFFECT_NO_EXECUTE ||
            !node_rules_tolerate(&(struct node_rules){ .tolerations = { toleration, 1 } }, taint))
            continue;
        if (toleration->toleration_time == NEVER)
            return NEVER;
        shortest = MIN(shortest, toleration->toleration_time);
    }
    return shortest == NEVER ? 0 : shortest;
}

/* NULL for an extended resource, which tolerates nothing. */
static const struct device_alternative *alternative_of(const struct pod_claims *claims,
                                                       const struct allocated_device *device)
{
    EACH (claim, claims->claims)
        EACH (request, claim->spec->requests)
            EACH (alternative, request->alternatives)
                if (claim->index == device->claim && alternative->name == device->request)
                    return alternative;
    return NULL;
}

usec pod_device_toleration_time(const struct cluster *cluster, uint32_t pod)
{
    const struct pod_record *record = pod_record(cluster, pod);
    uint32_t node = cluster_pod(cluster, pod)->node;
    usec shortest = NEVER;
    if (record->devices.len == 0 || !cluster->nodes[node])
        return NEVER;
    pod_claims_resolve(&cluster->devices->resolved, cluster, cluster_pod(cluster, pod)->shape);
    EACH (allocated, record->devices) {
        const struct node_device *device = find_node_device(node_devices(cluster, node), allocated);
        const struct device_alternative *alternative = alternative_of(&cluster->devices->resolved, allocated);
        size_t position = 0;
        for (const struct taint *taint; device && (taint = next_taint(cluster, device, &position));)
            if (taint->effect == EFFECT_NO_EXECUTE)
                shortest = MIN(shortest, time_tolerated(alternative, taint));
    }
    return shortest;
}
