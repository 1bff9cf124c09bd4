/* persistent_volume.c - PersistentVolume
 *
 * podsim keeps its node affinity and its claimRef, to find the nodes on which pods that use the claim can
 * run. */
#include "decode/decode.h"

/* clang-format off */
static const struct field fields[] = {
    OBJECT("spec", FIELDS(OBJECT("nodeAffinity", FIELDS(OBJECT("required", node_selector_fields), DROP(""))),
                          OBJECT("claimRef", FIELDS(TEXT("namespace"), TEXT("name"), DROP("*"))), DROP("*"))),
    DROP("*"),
};
/* clang-format on */

static const void *decode(struct decoder *decoder, struct value value)
{
    struct volume_spec *volume = ARENA_NEW(&decoder->catalog->arena, struct volume_spec, 1);
    volume->node_affinity = decode_node_selector(decoder, value_at(value, "spec.nodeAffinity.required"));
    volume->pvc_namespace = decode_symbol(decoder, value, "spec.claimRef.namespace");
    volume->pvc_name = decode_symbol(decoder, value, "spec.claimRef.name");
    return volume;
}

const struct kind_type persistent_volume_kind = {
    .name = "PersistentVolume",
    .group = "",
    .resource = "persistentvolumes",
    .flags = KIND_HAS_ONLY_SPEC_AND_STATUS,
    .fields = fields,
    .decode = decode,
};
