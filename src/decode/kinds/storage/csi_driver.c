/* csi_driver.c - CSIDriver and CSIStorageCapacity, as far as model/storage/omissions.h needs them */
#include "decode/kinds/storage/common.h"

static const struct field driver_fields[] = {
    OBJECT("spec", FIELDS(FLAG("attachRequired"), FLAG("storageCapacity"), DROP("*"))),
    DROP("*"),
};
static const struct field capacity_fields[] = { TEXT("storageClassName"), DROP("*") };

static const void *decode_driver(struct decoder *decoder, struct value value)
{
    struct driver_traits *traits = ARENA_NEW(&decoder->catalog->arena, struct driver_traits, 1);
    struct value attaches = value_at(value, "spec.attachRequired");
    traits->attaches = !value_exists(attaches) || value_flag(attaches);
    traits->tracks_capacity = value_flag(value_at(value, "spec.storageCapacity"));
    return traits;
}

static const void *decode_capacity(struct decoder *decoder, struct value value)
{
    struct storage_capacity_spec *capacity =
        ARENA_NEW(&decoder->catalog->arena, struct storage_capacity_spec, 1);
    capacity->class = decode_reference(decoder, KIND_STORAGE_CLASS, value_at(value, "storageClassName"));
    return capacity;
}

const struct kind_type csi_driver_kind = {
    .name = "CSIDriver",
    .group = "storage.k8s.io",
    .resource = "csidrivers",
    .flags = KIND_IN_VIEW,
    .fields = driver_fields,
    .decode = decode_driver,
};

const struct kind_type csi_storage_capacity_kind = {
    .name = "CSIStorageCapacity",
    .group = "storage.k8s.io",
    .resource = "csistoragecapacities",
    .flags = KIND_NAMESPACED | KIND_IN_VIEW,
    .fields = capacity_fields,
    .decode = decode_capacity,
};
