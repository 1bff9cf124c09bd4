/* node.c - Node: podsim keeps its cordon, taints, resources and images, which filters and scores read */
#include "decode/decode.h"

/* clang-format off */
static const struct field fields[] = {
    OBJECT("spec", FIELDS(FLAG("unschedulable"),
                          OBJECTS("taints", taint_fields),
                          DROP("podCIDR podCIDRs providerID externalID configSource"))),
    OBJECT("status", FIELDS(MAP("allocatable"), MAP("capacity"),
                            OBJECTS("images", FIELDS(TEXTS("names"), INTEGER("sizeBytes"), DROP(""))), DROP("*"))),
    DROP("*"),
};
/* clang-format on */

static const void *decode(struct decoder *decoder, struct value value)
{
    struct catalog *catalog = decoder->catalog;
    struct node_spec *node = ARENA_NEW(&catalog->arena, struct node_spec, 1);
    node->unschedulable = value_flag(value_at(value, "spec.unschedulable"));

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
    EACH_CHILD (entry, value_exists(offered) ? offered : value_at(value, "status.capacity")) {
        uint32_t resource = decode_resource(decoder, entry.key);
        int64_t milli = decode_quantity(decoder, entry.key, value_text(entry.value));
        vec_push(allocatable, (struct amount){ resource, quantity_scale(resource, milli) });
    }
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
    .decode = decode,
};
