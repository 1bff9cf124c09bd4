/* specs.h - what podsim reads of volumes, claims, StorageClasses and CSINodes, and of a pod's own volumes */
#ifndef MODEL_STORAGE_SPECS_H
#define MODEL_STORAGE_SPECS_H

#include "model/object.h"

/* decode_access_modes lists the modes' names in this order. */
enum access_mode { READ_WRITE_ONCE, READ_ONLY_MANY, READ_WRITE_MANY, READ_WRITE_ONCE_POD };

/* A driver is the name of a CSI driver, empty for a volume that has none, or this. */
#define UNKNOWN_DRIVER NONE

/* The node labels that a new volume takes from the node for which it is made.  With none, every node can
 * reach the volume. */
typedef SPAN(sym) topology_keys;

struct volume_spec {
    struct node_selector node_affinity;
    /* The same with today's zone and region keys, for an in-tree volume that a CSI driver now serves. */
    struct node_selector migrated_affinity;
    topology_keys keys;    /* those that the node affinity tests */
    uint32_t claim, class; /* object ids, or NONE */
    sym driver, handle;
    int64_t size; /* in thousandths of a byte */
    uint64_t modes;
    bool block;
    bool is_unavailable; /* released, failed or being deleted, so that no claim can bind to it */
    bool is_reclaimed;   /* it is offered again once its claim is deleted */
};

struct pvc_spec {
    uint32_t volume, class; /* object ids, or NONE */
    bool has_default_class; /* it has no storageClassName, not even an empty one */
    struct selector selector;
    int64_t size; /* in thousandths of a byte */
    uint64_t modes;
    sym selected_node; /* a scheduler has asked for a volume for this node */
    bool block, is_lost, is_deleted;
    bool is_ephemeral; /* a pod owns it */

    /* The recording shows what kind of volume the claim gets, and a replay decides only where. */
    bool has_recorded_volume;
    sym recorded_driver;
    topology_keys recorded_keys;
};

struct storage_class_spec {
    sym driver;
    bool provisions;
    bool waits_for_pod; /* WaitForFirstConsumer */
    bool is_default;
    bool is_guessed; /* the input lacks the class, but shows that it provisions nothing */
    struct node_selector allowed_topologies;
    topology_keys keys; /* those that the class itself implies, if any */
};

struct csi_driver {
    sym name;
    int32_t limit; /* on attached volumes, or -1 */
    topology_keys keys;
};

struct csi_node_spec {
    SPAN(struct csi_driver) drivers;
};

/* A CSIDriver. */
struct driver_traits {
    bool attaches;        /* so a ReadWriteOnce volume serves one node at a time */
    bool tracks_capacity; /* the scheduler checks a new volume against CSIStorageCapacities */
};

struct storage_capacity_spec {
    uint32_t class; /* an object id, or NONE */
};

/* A disk that a pod names directly, without a claim. */
struct inline_disk {
    sym driver, handle;
    bool excludes_others; /* two pods on one node cannot use it, unless both only read it */
    bool read_only;
};

struct pod_volumes {
    SPAN(const struct pvc_spec *) ephemeral; /* each pod has its own claim for each of these */
    SPAN(struct inline_disk) disks;
};

/* What the input as a whole shows of a claim, beyond the objects that are in the cluster at one time. */
struct pvc_topology {
    const struct node_selector *nodes; /* its PersistentVolume's node affinity, or NULL */
    sym volume;                        /* the JSON that `nodes` comes from */
    sym zone;                          /* where its pod ran, if its volume is not in the input; or empty */
    bool unbound;                      /* it binds at once, but nothing provisions a volume for it */
    bool follows_first_pod; /* the recorded scheduler chose its volume, so a replay chooses again */
    bool from_template;     /* a StatefulSet creates it along with its pod */
    bool guessed;           /* where its volume reaches is a guess */
};

static inline bool kind_is_storage(enum kind kind)
{
    return kind == KIND_VOLUME || kind == KIND_PVC || kind == KIND_STORAGE_CLASS || kind == KIND_CSI_NODE ||
           kind == KIND_CSI_DRIVER || kind == KIND_STORAGE_CAPACITY;
}

#endif
