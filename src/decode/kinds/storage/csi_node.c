/* csi_node.c - CSINode: each driver's limit on a node's attached volumes, and its topology keys */
#include "decode/kinds/storage/common.h"

/* clang-format off */
static const struct field driver_fields[] = {
    TEXT("name"), TEXTS("topologyKeys"), OBJECT("allocatable", FIELDS(INTEGER("count"), DROP("*"))), DROP("*"),
};

static const struct field spec_fields[] = {
    OBJECTS("drivers", driver_fields), DROP("*"),
};
/* clang-format on */

static const struct field fields[] = { OBJECT("spec", spec_fields), DROP("*") };

static const void *decode(struct decoder *decoder, struct value value)
{
    struct csi_node_spec *node = ARENA_NEW(&decoder->catalog->arena, struct csi_node_spec, 1);
    VEC(struct csi_driver) drivers = { 0 };
    EACH_CHILD (item, value_at(value, "spec.drivers")) {
        struct csi_driver driver = { .name = decode_symbol(decoder, item.value, "name"), .limit = -1 };
        if (!driver.name)
            decode_fail(decoder, "drivers", "a driver has no name; write one such as ebs.csi.aws.com");
        if (value_exists(value_at(item.value, "allocatable.count")))
            driver.limit = decode_integer(decoder, item.value, "allocatable.count", 0, 0, INT32_MAX);
        driver.keys = decode_topology_keys(decoder, value_at(item.value, "topologyKeys"));
        vec_push(drivers, driver);
    }
    arena_keep(&decoder->catalog->arena, node->drivers, drivers);
    return node;
}

const struct kind_type csi_node_kind = {
    .name = "CSINode",
    .group = "storage.k8s.io",
    .resource = "csinodes",
    .flags = KIND_IN_VIEW,
    .fields = fields,
    .decode = decode,
};
