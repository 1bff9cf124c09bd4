#include "decode/kinds/storage/common.h"

#include "base/bits.h"
#include "base/text.h"

#define ACCESS_MODES "ReadWriteOnce ReadOnlyMany ReadWriteMany ReadWriteOncePod"

/* clang-format off */
const struct in_tree_plugin in_tree_plugins[] = {
    { "awsElasticBlockStore", "volumeID", "kubernetes.io/aws-ebs",         "ebs.csi.aws.com",          true },
    { "gcePersistentDisk",    "pdName",   "kubernetes.io/gce-pd",          "pd.csi.storage.gke.io",    true },
    { "azureDisk",            "diskName", "kubernetes.io/azure-disk",      "disk.csi.azure.com",       false },
    { "cinder",               "volumeID", "kubernetes.io/cinder",          "cinder.csi.openstack.org", false },
    { "portworxVolume",       "volumeID", "kubernetes.io/portworx-volume", "pxd.portworx.com",         false },
    { "iscsi",                "iqn",      "kubernetes.io/iscsi",           "",                         true },
    { "rbd",                  "image",    "kubernetes.io/rbd",             "",                         true },
    { 0 },
};
/* clang-format on */

uint64_t decode_access_modes(struct decoder *decoder, struct value object)
{
    uint64_t modes = 0;
    EACH_CHILD (item, value_at(object, "spec.accessModes")) {
        int mode = word_index(ACCESS_MODES, value_text(item.value));
        if (mode < 0)
            decode_fail(decoder, value_text(item.value),
                        "spec.accessModes has \"%s\"; write one of: " ACCESS_MODES, value_text(item.value));
        else
            modes |= BIT(mode);
    }
    return modes;
}

bool decode_is_block(struct decoder *decoder, struct value object)
{
    return decode_choice(decoder, object, "spec.volumeMode", "Filesystem Block", 0);
}

/* File systems that grow by themselves state sizes such as 8Ei, which is more than podsim can hold.  Such a
 * size only has to be larger than any other. */
int64_t decode_storage_size(struct decoder *decoder, struct value object, const char *path)
{
    const char *text = text_at(object, path);
    const char *unit = text + strspn(text, "0123456789.");
    int64_t size = 0;
    struct error err;
    if (!*text || quantity_parse(text, &size, &err) == 0)
        return size;
    if (unit > text && (!*unit || is_one_of(unit, "Ki Mi Gi Ti Pi Ei k M G T P E")))
        return LARGEST_QUANTITY;
    return decode_quantity(decoder, path, text);
}

struct value class_name_of(struct value object)
{
    struct value annotation = value_get(value_at(object, "metadata.annotations"), CLASS_ANNOTATION);
    return value_exists(annotation) ? annotation : value_at(object, "spec.storageClassName");
}

uint32_t decode_reference(struct decoder *decoder, enum kind kind, struct value name)
{
    sym symbol = catalog_intern(decoder->catalog, value_text(name));
    return symbol ? catalog_id(decoder->catalog, kind, 0, symbol) : NONE;
}

topology_keys decode_topology_keys(struct decoder *decoder, struct value list)
{
    topology_keys kept;
    index_vec keys = { 0 };
    EACH_CHILD (key, list)
        vec_push(keys, catalog_intern(decoder->catalog, value_text(key.value)));
    arena_keep(&decoder->catalog->arena, kept, keys);
    return kept;
}

topology_keys keys_of_selector(struct catalog *catalog, const struct node_selector *selector)
{
    topology_keys kept;
    index_vec keys = { 0 };
    EACH (term, *selector) {
        EACH (requirement, term->labels)
            if (requirement->op == OP_IN && !index_vec_has(&keys, requirement->key))
                vec_push(keys, requirement->key);
        if (term->name.len && !index_vec_has(&keys, catalog->hostname_key))
            vec_push(keys, catalog->hostname_key);
    }
    arena_keep(&catalog->arena, kept, keys);
    return kept;
}
