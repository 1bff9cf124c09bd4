/* persistent_volume_claim.c - PersistentVolumeClaim
 *
 * podsim keeps the name of its volume, which decides where its pods can run, and its access modes, to detect
 * ReadWriteOncePod.  The name of its storage class is kept but not decoded. */
#include "base/text.h"
#include "decode/decode.h"

/* clang-format off */
static const struct field fields[] = {
    OBJECT("spec", FIELDS(TEXT("volumeName"), TEXT("storageClassName"), TEXTS("accessModes"), DROP("*"))), DROP("*"),
};
/* clang-format on */

static const void *decode(struct decoder *decoder, struct value value)
{
    struct pvc_spec *pvc = ARENA_NEW(&decoder->catalog->arena, struct pvc_spec, 1);
    pvc->volume = decode_symbol(decoder, value, "spec.volumeName");
    EACH_CHILD (mode, value_at(value, "spec.accessModes"))
        pvc->single_pod |= same(value_text(mode.value), "ReadWriteOncePod");
    return pvc;
}

const struct kind_type persistent_volume_claim_kind = {
    .name = "PersistentVolumeClaim",
    .group = "",
    .resource = "persistentvolumeclaims",
    .flags = KIND_NAMESPACED | KIND_HAS_ONLY_SPEC_AND_STATUS,
    .fields = fields,
    .plain_fields = "accessModes",
    .decode = decode,
};
