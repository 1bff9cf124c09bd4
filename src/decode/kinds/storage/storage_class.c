/* storage_class.c - StorageClass
 *
 * podsim does not model storage classes.  It keeps volumeBindingMode because that affects scheduling, and
 * warns the user. */
#include "decode/decode.h"

static const struct field fields[] = { TEXT("volumeBindingMode"), DROP("*") };

const struct kind_type storage_class_kind = {
    .name = "StorageClass",
    .group = "storage.k8s.io",
    .resource = "storageclasses",
    .flags = KIND_NOT_MODELLED,
    .fields = fields,
    .plain_fields = "volumeBindingMode",
};
