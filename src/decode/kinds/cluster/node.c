/* node.c - Node: podsim keeps its cordon, taints, resources and images, which filters and scores read */
#include "base/text.h"
#include "decode/decode.h"
#include "decode/gpu_annotations.h"
#include "model/gpus.h"

/* clang-format off */
static const struct field fields[] = {
    OBJECT("spec", FIELDS(FLAG("unschedulable"),
                          OBJECTS("taints", taint_fields),
                          DROP("podCIDR podCIDRs providerID externalID configSource"))),
    OBJECT("status", FIELDS(MAP("allocatable"), MAP("capacity"), TEXTS("declaredFeatures"),
                            OBJECTS("images", FIELDS(TEXTS("names"), INTEGER("sizeBytes"), DROP(""))), DROP("*"))),
    DROP("*"),
};
/* clang-format on */

#define NODE_FEATURES "RestartAllContainersOnContainerExits UserNamespacesHostNetworkSupport"

static uint8_t decode_features(struct value declared)
{
    uint8_t features = 0;
    EACH_CHILD (name, declared) {
        int feature = word_index(NODE_FEATURES, value_text(name.value));
        if (feature >= 0)
            features = (uint8_t)(features | BIT(feature));
    }
    return features;
}

static const void *decode(struct decoder *decoder, struct value value)
{
    struct catalog *catalog = decoder->catalog;
    struct node_spec *node = ARENA_NEW(&catalog->arena, struct node_spec, 1);
    node->unschedulable = value_flag(value_at(value, "spec.unschedulable"));
    node->features = decode_features(value_at(value, "status.declaredFeatures"));
    node->csi_node = decode_symbol(decoder, value, "csiNode"); /* only node_edits_copy writes this */

    VEC(struct taint) taints = { 0 };
    EACH_CHILD (item, value_at(value, "spec.taints")) {
        struct taint taint = { .key = decode_symbol(decoder, item.value, "key") };
        taint.value = decode_symbol(decoder, item.value, "value");
        taint.effect = decode_effect(decoder, item.value, true);
        vec_push(taints, taint);
    }
    arena_keep(&catalog->arena, node->taints, taints);

    VEC(struct amount) allocatable = { 0 };
    struct value offered = value_at(value, "status.allocatable");
    struct value resources = value_exists(offered) ? offered : value_at(value, "status.capacity");
    EACH_CHILD (entry, resources) {
        uint32_t resource = decode_resource(decoder, entry.key);
        int64_t milli = decode_quantity(decoder, entry.key, value_text(entry.value));
        vec_push(allocatable, (struct amount){ resource, quantity_scale(resource, milli) });
    }
    /* Pods ask for such GPUs in thousandths, which a node may leave unstated. */
    int64_t gpus = 0;
    if (!value_exists(value_get(resources, GPU_MILLI)) &&
        parse_integer(value_text(value_get(resources, GPU_COUNT)), &gpus) && gpus > 0)
        vec_push(allocatable,
                 (struct amount){ decode_resource(decoder, GPU_MILLI), MIN(gpus, INT32_MAX) * WHOLE_GPU });
    arena_keep(&catalog->arena, node->allocatable, allocatable);

    VEC(struct image) images = { 0 };
    EACH_CHILD (image, value_at(value, "status.images"))
        EACH_CHILD (name, value_at(image.value, "names"))
            vec_push(images, (struct image){ catalog_intern(catalog, value_text(name.value)),
                                             value_integer(value_at(image.value, "sizeBytes"), 0) });
    arena_keep(&catalog->arena, node->images, images);
    return node;
}

const struct kind_type node_kind = {
    .name = "Node",
    .group = "",
    .resource = "nodes",
    .flags = KIND_IN_VIEW | KIND_HAS_ONLY_SPEC_AND_STATUS,
    .fields = fields,
    .plain_fields = "declaredFeatures",
    .decode = decode,
};
