/* hyper_node.c - Volcano's HyperNode: a part of the network, such as a rack, and its members */
#include "decode/decode.h"

/* clang-format off */
static const struct field member_fields[] = {
    TEXT("type"),
    OBJECT("selector", FIELDS(OBJECT("exactMatch", FIELDS(TEXT("name"), DROP(""))),
                              OBJECT("regexMatch", FIELDS(TEXT("pattern"), DROP(""))),
                              OBJECT("labelMatch", selector_fields), DROP(""))),
    DROP(""),
};

static const struct field fields[] = {
    OBJECT("spec", FIELDS(INTEGER("tier"), TEXT("tierName"), OBJECTS("members", member_fields), DROP(""))), DROP("*"),
};
/* clang-format on */

static void check(struct decoder *decoder, struct value object)
{
    decode_integer(decoder, object, "spec.tier", 0, 0, INT32_MAX);
    EACH_CHILD (member, value_at(object, "spec.members"))
        decode_choice(decoder, member.value, "type", "Node HyperNode", -1);
}

const struct kind_type volcano_hyper_node_kind = {
    .name = "HyperNode",
    .group = "topology.volcano.sh",
    .resource = "hypernodes",
    .fields = fields,
    .plain_fields = "type",
    .check = check,
};
