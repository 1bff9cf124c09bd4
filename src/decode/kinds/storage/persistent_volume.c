/* persistent_volume.c - PersistentVolume: where it reaches, which claims it suits, and which disk it is */
#include "base/text.h"
#include "decode/kinds/storage/common.h"
#include "model/storage/reach.h"

/* clang-format off */
static const struct field by_volume_id[] = { DIGEST("volumeID"), DROP("*") };

static const struct field fields[] = {
    OBJECT("metadata", FIELDS(OBJECT("annotations", FIELDS(TEXT(CLASS_ANNOTATION), DROP("*"))),
                              TEXT("deletionTimestamp"), DROP("*"))),
    OBJECT("spec", FIELDS(
        OBJECT("nodeAffinity", FIELDS(OBJECT("required", node_selector_fields), DROP(""))),
        OBJECT("claimRef", FIELDS(TEXT("namespace"), TEXT("name"), DROP("*"))),
        TEXT("storageClassName"), TEXTS("accessModes"), TEXT("volumeMode"), MAP("capacity"),
        TEXT("persistentVolumeReclaimPolicy"),
        OBJECT("csi", FIELDS(TEXT("driver"), DIGEST("volumeHandle"), DROP("*"))),
        OBJECT("awsElasticBlockStore", by_volume_id), OBJECT("cinder", by_volume_id),
        OBJECT("portworxVolume", by_volume_id), OBJECT("gcePersistentDisk", FIELDS(DIGEST("pdName"), DROP("*"))),
        OBJECT("azureDisk", FIELDS(DIGEST("diskName"), DROP("*"))), DROP("*"))),
    OBJECT("status", FIELDS(TEXT("phase"), DROP("*"))),
    DROP("*"),
};
/* clang-format on */

static struct node_selector with_current_keys(struct catalog *catalog, struct node_selector selector)
{
    struct node_term *terms = ARENA_NEW(&catalog->arena, struct node_term, selector.len);
    for (size_t i = 0; i < selector.len; i++) {
        struct requirement *rules = ARENA_NEW(&catalog->arena, struct requirement, selector.at[i].labels.len);
        terms[i] = selector.at[i];
        for (size_t j = 0; j < terms[i].labels.len; j++) {
            rules[j] = terms[i].labels.at[j];
            rules[j].key = catalog_intern(catalog, current_topology_key(catalog_text(catalog, rules[j].key)));
        }
        terms[i].labels.at = rules;
    }
    selector.at = terms;
    return selector;
}

static void decode_source(struct decoder *decoder, struct volume_spec *volume, struct value spec)
{
    volume->driver = decode_symbol(decoder, spec, "csi.driver");
    volume->handle = decode_symbol(decoder, spec, "csi.volumeHandle");
    for (const struct in_tree_plugin *plugin = in_tree_plugins; plugin->source; plugin++) {
        if (!value_exists(value_get(spec, plugin->source)))
            continue;
        volume->driver = catalog_intern(decoder->catalog, plugin->driver);
        volume->handle = decode_symbol(decoder, value_get(spec, plugin->source), plugin->handle);
        volume->migrated_affinity = with_current_keys(decoder->catalog, volume->node_affinity);
    }
}

static uint32_t decode_claim(struct decoder *decoder, struct value reference)
{
    const char *namespace = text_at(reference, "namespace");
    sym name = decode_symbol(decoder, reference, "name");
    return name ? catalog_id(decoder->catalog, KIND_PVC,
                             catalog_intern(decoder->catalog, *namespace ? namespace : "default"), name)
                : NONE;
}

static const void *decode(struct decoder *decoder, struct value value)
{
    struct volume_spec *volume = ARENA_NEW(&decoder->catalog->arena, struct volume_spec, 1);
    volume->node_affinity = decode_node_selector(decoder, value_at(value, "spec.nodeAffinity.required"));
    decode_source(decoder, volume, value_at(value, "spec"));
    volume->keys =
        keys_of_selector(decoder->catalog, volume->migrated_affinity.present ? &volume->migrated_affinity
                                                                             : &volume->node_affinity);
    volume->claim = decode_claim(decoder, value_at(value, "spec.claimRef"));
    volume->class = decode_reference(decoder, KIND_STORAGE_CLASS, class_name_of(value));
    volume->size = decode_storage_size(decoder, value, "spec.capacity.storage");
    volume->modes = decode_access_modes(decoder, value);
    volume->block = decode_is_block(decoder, value);
    volume->is_unavailable = is_one_of(text_at(value, "status.phase"), "Released Failed") ||
                             value_exists(value_at(value, "metadata.deletionTimestamp"));
    volume->is_reclaimed =
        decode_choice(decoder, value, "spec.persistentVolumeReclaimPolicy", "Retain Delete Recycle", 0);
    return volume;
}

const struct kind_type persistent_volume_kind = {
    .name = "PersistentVolume",
    .group = "",
    .resource = "persistentvolumes",
    .flags = KIND_IN_VIEW | KIND_HAS_ONLY_SPEC_AND_STATUS,
    .fields = fields,
    .plain_fields = "phase persistentVolumeReclaimPolicy",
    .decode = decode,
};
