/* queue_settings.c - write settings such as queues.NAME.weight and queues.NAME.quota.RESOURCE into the
 * queues */
#include "policy/queues/queue_plan.h"

static json_t *member(json_t *object, const char *key)
{
    if (!json_is_object(json_object_get(object, key)))
        json_object_set_new(object, key, json_object());
    return json_object_get(object, key);
}

/* Each of the next three functions returns NULL on success, or else a message that says why the setting
 * cannot be applied. */

static const char *set_in_volcano(json_t *spec, const struct queue_setting *setting)
{
    if (is_one_of(setting->field, "borrowingLimit lendingLimit"))
        return "Volcano's queues have no such limit; set weight, quota, deserved or guarantee";
    json_t *list = member(spec, same(setting->field, "quota") ? "capability" : setting->field);
    json_object_set_new(same(setting->field, "guarantee") ? member(list, "resource") : list,
                        setting->resource, json_string(setting->value));
    return NULL;
}

static const char *set_in_kueue(json_t *spec, const struct queue_setting *setting)
{
    if (is_one_of(setting->field, "deserved guarantee"))
        return "Kueue's queues have no such amount; set quota, borrowingLimit or lendingLimit";
    json_t *quotas = queue_quotas(spec, setting->resource);
    size_t count = json_array_size(quotas);
    if (count == 1)
        json_object_set_new(json_array_get(quotas, 0),
                            same(setting->field, "quota") ? "nominalQuota" : setting->field,
                            json_string(setting->value));
    json_decref(quotas);
    if (count == 0)
        return "that ClusterQueue does not cover the resource; check its spelling";
    return count > 1
               ? "that ClusterQueue has the resource in several flavors; put a changed manifest in the policy"
               : NULL;
}

static const char *apply(struct queue_plan *plan, const struct queue_setting *setting, enum queue_kind native)
{
    const char *problem = "there is no such queue; check its spelling, or put its manifest in the policy";
    EACH (queue, plan->queues) {
        if (!queue_kind_has_quota(queue->kind) ||
            !same(catalog_text(plan->decoder->catalog, queue->name), setting->queue))
            continue;
        if (*setting->resource && queue->kind == native)
            return (native == QUEUE_VOLCANO ? set_in_volcano : set_in_kueue)(queue->spec, setting);
        if (*setting->resource)
            continue;
        if (queue->kind == QUEUE_CLUSTER && native == QUEUE_CLUSTER)
            return "a ClusterQueue has no weight; set its quota";
        json_object_set_new(queue->spec, "weight", json_integer(strtoll(setting->value, NULL, 10)));
        problem = NULL;
    }
    return problem;
}

void apply_queue_settings(struct queue_plan *plan, enum queue_kind native, bool weights)
{
    const struct settings *settings = &plan->policy->settings;
    for (size_t i = 0; i < settings->queue_count; i++) {
        const struct queue_setting *setting = &settings->queues[i];
        const char *problem = weights == !*setting->resource ? apply(plan, setting, native) : NULL;
        if (problem)
            decode_fail(plan->decoder, "", "%s: %s", setting->key, problem);
    }
}
