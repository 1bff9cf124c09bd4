/* service.c - Service: podsim keeps its selector, by which default topology spread constraints group pods */
#include "decode/decode.h"

static const struct field fields[] = { OBJECT("spec", FIELDS(MAP("selector"), DROP("*"))), DROP("*") };

static const void *decode(struct decoder *decoder, struct value value)
{
    struct selector selector = decode_label_map(decoder, value_at(value, "spec.selector"));
    return arena_copy(&decoder->catalog->arena, &selector, sizeof selector);
}

const struct kind_type service_kind = {
    .name = "Service",
    .group = "",
    .resource = "services",
    .flags = KIND_NAMESPACED | KIND_IN_VIEW | KIND_HAS_ONLY_SPEC_AND_STATUS,
    .fields = fields,
    .decode = decode,
};
