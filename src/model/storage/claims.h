/* claims.h - the state of a claim in a cluster at one instant
 *
 * A claim, a volume or a StorageClass that no change has ever mentioned is one that the input lacks, and is
 * guessed.  One that a change has dropped does not exist.  Dropping the class with the empty name says that
 * the input lists every class, so that none is guessed. */
#ifndef MODEL_STORAGE_CLAIMS_H
#define MODEL_STORAGE_CLAIMS_H

#include "base/bits.h"
#include "model/cluster_state.h"
#include "model/storage/reach.h"

enum claim_phase {
    CLAIM_MISSING, /* it does not exist */
    CLAIM_UNBOUND, /* it must get a volume before its pod can be scheduled */
    CLAIM_DELAYED, /* it gets a volume once its pod has a node */
    CLAIM_BOUND,
};

struct claim {
    uint32_t id; /* NONE for an ephemeral claim */
    enum claim_phase phase;
    const struct pvc_spec *spec;
    uint32_t class_id; /* NONE if it has no class, or a default class that is not known */
    const struct storage_class_spec *class; /* NULL if that is absent */
    bool has_guessed_class;
    bool has_guessed_volume; /* it is bound to a volume that the input lacks */
    struct volume_reach reach;
    sym driver;
};

struct claim cluster_claim(const struct cluster *cluster, uint32_t id);

/* A pod's claims are numbered from 0: first those that it names, and then its ephemeral ones. */
static inline size_t shape_claim_count(const struct shape *shape)
{
    return shape->spec->volumes ? shape->pvcs.len + shape->spec->volumes->ephemeral.len : 0;
}

struct claim shape_claim(const struct cluster *cluster, const struct shape *shape, size_t index);

/* Whether the claim's volume is placed by the next pod to get a node. */
static inline bool claim_awaits_node(const struct claim *claim)
{
    return claim->phase == CLAIM_DELAYED || (claim->has_guessed_volume && !claim->reach.origin);
}

static inline bool claim_is_shareable(const struct claim *claim)
{
    return claim->spec->modes & (BIT(READ_ONLY_MANY) | BIT(READ_WRITE_MANY));
}

/* How many pods on nodes use the claim, including those of a trial. */
uint32_t claim_users(const struct cluster *cluster, uint32_t id);

/* The node's CSINode, or that of the node which it copies; NULL if there is none. */
const struct csi_node_spec *node_csi_drivers(const struct cluster *cluster, const struct object *node);

/* The topology of a volume that is provisioned for the claim on `node`, which may be NULL for any node.
 * Return false if `keys` is a guess. */
bool claim_topology_keys(const struct cluster *cluster, const struct claim *claim, const struct object *node,
                         topology_keys *keys);

/* Count what podsim guesses about the claim, with `name` as the example.  Return whether that includes where
 * its volume reaches. */
bool claim_note_guesses(const struct cluster *cluster, const struct claim *claim, const char *name,
                        struct notes *notes);

#endif
