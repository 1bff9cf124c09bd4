#include "policy/common/extended_resources.h"

const struct setting_type extended_resource_toleration_setting = {
    "admission.extendedResourceToleration",
    SETTING_FLAG,
    0,
    0,
    1,
    "a pod tolerates the taints named after the extended resources that it requests, as on GKE, EKS and AKS"
};

void add_resource_taints(const struct catalog *catalog, const struct object *node, struct map *taints)
{
    EACH (taint, node->node->taints)
        for (uint32_t resource = FIRST_SCALAR; resource < catalog->resources.len; resource++)
            if (catalog->resources.at[resource] == taint->key && taint->effect == EFFECT_NO_SCHEDULE &&
                is_extended_resource(catalog, resource))
                map_set(taints, taint->key, 1);
}

uint32_t untolerated_resource(const struct catalog *catalog, const struct shape *shape,
                              const struct map *taints)
{
    EACH (need, shape->spec->requests->needs) {
        sym name = catalog->resources.at[need->resource];
        if (map_get(taints, name) && !node_rules_tolerate_resource(shape->spec->node_rules, name))
            return need->resource;
    }
    return NONE;
}

const struct shape *with_extended_resource_tolerations(struct decoder *decoder, const struct shape *shape,
                                                       const struct map *taints)
{
    const struct catalog *catalog = decoder->catalog;
    for (uint32_t resource;
         (resource = untolerated_resource(catalog, shape, taints)) != NONE && !decoder->failed;) {
        json_t *spec = json_loads(catalog_text(catalog, shape->spec->text), 0, NULL);
        json_array_append_new(member_or_create(spec, "tolerations", json_array),
                              json_pack("{ssssss}", "key", catalog_resource_name(catalog, resource),
                                        "operator", "Exists", "effect", "NoSchedule"));
        shape = decode_shape(decoder, &(struct shape_parts){ .namespace = shape->namespace,
                                                             .labels = shape->labels->text,
                                                             .spec = decode_intern(decoder, spec),
                                                             .owner_selector = shape->owner_selector_text,
                                                             .priority = shape->priority,
                                                             .never_preempts = shape->never_preempts });
    }
    return shape;
}
