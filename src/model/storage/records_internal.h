/* records_internal.h - what a cluster remembers about storage, beyond the objects themselves */
#ifndef MODEL_STORAGE_RECORDS_INTERNAL_H
#define MODEL_STORAGE_RECORDS_INTERNAL_H

#include "model/cluster_state.h"
#include "model/storage/reach.h"

/* A reference to an object by its id plus 1, so that a zeroed record refers to nothing. */
typedef uint32_t object_ref;

struct claim_state {
    struct pvc_topology shown;
    object_ref volume;           /* the static volume that it was given, or that it names */
    object_ref reserved;         /* the volume whose claimRef names it */
    const struct object *origin; /* the node for which its volume was provisioned, or NULL */
    topology_keys keys;          /* of that volume */
    uint32_t users;              /* the pods on nodes that use it */
    uint32_t writers;            /* those of them that are not terminating */
    bool is_used;                /* some pod has named it */
    bool is_final;               /* its volume stays when its pods go */
    bool is_mentioned;           /* by a change, so that its absence means that it does not exist */
    bool is_queued;              /* in `unexamined` or `stalled` */
};

struct volume_state {
    uint64_t holder; /* from claim_holder or pod_holder; 0 if the volume is free */
    bool is_mentioned;
    bool is_released; /* its claim was deleted */
};

struct class_state {
    object_ref example; /* a volume of the class that has a claim */
    bool is_mentioned;
    bool has_capacities; /* some CSIStorageCapacity names it */
};

/* The volume that one of a pod's unbound claims would get. */
struct volume_choice {
    const struct pvc_spec *spec;
    uint32_t index, claim, class;
    uint32_t volume; /* NONE for a new volume */
};

/* The volumes of a node's pods, as they were last counted. */
struct node_volumes {
    uint32_t uses;                       /* by its pods, however many are shared; always current */
    const struct csi_node_spec *drivers; /* for which they were counted; NULL once its pods have changed */
    uint64_t revision;                   /* the cluster's `volumes_revision` at that time */
    struct map attached;                 /* by driver and volume */
    index_vec counts;                    /* in the order of `drivers` */
};

struct cluster_storage {
    VEC(struct claim_state) claims;
    VEC(struct volume_state) volumes;
    VEC(struct class_state) classes;
    bool has_every_class;
    index_vec default_classes; /* the newest last */
    sym zone_key, hostname_key;

    struct map csi_nodes; /* by name: the last version, which the node's copies need after it has gone */
    struct map drivers;   /* by name: its entry in some CSINode */
    VEC(struct node_volumes) nodes;
    uint64_t volumes_revision; /* it grows whenever a claim in use may have changed its volume or driver */
    struct map writers;        /* by claim and node: the pods there that use it and are not terminating */
    struct map traits;         /* by driver: its CSIDriver */
    struct map ephemeral;      /* by pod and index: the static volume of an ephemeral claim */

    /* Lists of the volumes that may be free, by class and by a label that their nodes must have. */
    VEC(index_vec) lists;
    struct map list_by_key;
    index_vec listed_keys;

    /* Claims that the volume controller has yet to look at, and those for which it found nothing. */
    index_vec unexamined, stalled;
    size_t examined;
    index_vec topologies;      /* a node in each topology for which it last provisioned */
    uint64_t topologies_stamp; /* a hash of all that the list depends on */

    /* Scratch. */
    VEC(struct volume_choice) choices;
    struct map counted;
};

static inline uint64_t claim_holder(uint32_t claim)
{
    return (uint64_t)claim + 1;
}

static inline uint64_t pod_holder(uint32_t pod)
{
    return ((uint64_t)pod + 1) << 32;
}

/* Each of these makes room for the record, and so may move the others of its kind. */
static inline struct claim_state *claim_state(const struct cluster *cluster, uint32_t id)
{
    vec_extend(cluster->storage->claims, (size_t)id + 1);
    return vec_address(cluster->storage->claims, id);
}

static inline struct volume_state *volume_state(const struct cluster *cluster, uint32_t id)
{
    vec_extend(cluster->storage->volumes, (size_t)id + 1);
    return vec_address(cluster->storage->volumes, id);
}

static inline struct node_volumes *node_volumes(const struct cluster *cluster, uint32_t node)
{
    vec_extend(cluster->storage->nodes, (size_t)node + 1);
    return vec_address(cluster->storage->nodes, node);
}

static inline struct class_state *class_state(const struct cluster *cluster, uint32_t id)
{
    vec_extend(cluster->storage->classes, (size_t)id + 1);
    return vec_address(cluster->storage->classes, id);
}

#endif
