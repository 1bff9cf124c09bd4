/* common.h - decode what volumes, claims and StorageClasses have in common */
#ifndef DECODE_KINDS_STORAGE_COMMON_H
#define DECODE_KINDS_STORAGE_COMMON_H

#include "decode/decode.h"
#include "decode/kinds/storage/fields.h"
#include "model/storage/specs.h"

/* A volume plugin that was part of Kubernetes.  `driver` is the CSI driver that counts its volumes now. */
struct in_tree_plugin {
    const char *source, *handle; /* the volume's field, and that field's member that identifies the disk */
    const char *provisioner, *driver;
    bool excludes_others; /* see struct inline_disk */
};

/* The last entry is zeroed. */
extern const struct in_tree_plugin in_tree_plugins[];

/* A bit for each `enum access_mode` in spec.accessModes. */
uint64_t decode_access_modes(struct decoder *decoder, struct value object);
bool decode_is_block(struct decoder *decoder, struct value object);

/* A quantity of storage in thousandths of a byte, or 0 if it is absent. */
int64_t decode_storage_size(struct decoder *decoder, struct value object, const char *path);

/* The name of the object's StorageClass, which is absent if it states none. */
struct value class_name_of(struct value object);

/* The id of the object of that name, or NONE for an empty name. */
uint32_t decode_reference(struct decoder *decoder, enum kind kind, struct value name);

topology_keys decode_topology_keys(struct decoder *decoder, struct value list);

/* The keys for which a selector lists values. */
topology_keys keys_of_selector(struct catalog *catalog, const struct node_selector *selector);

#endif
