/* cluster_state.h - the nodes and pods of a cluster at one instant, and queries on them
 *
 * The same type holds the true cluster and each scheduler's view of it.  Read the fields freely, but change
 * them only through cluster.h.  Nodes and pods are identified by their ids.  A pod may be bound to a node
 * that does not exist; such a pod is left out of every sum.
 *
 * A run may create nodes, so any change can increase node_slots and move the arrays that are indexed by node.
 * Code that keeps its own array by node must extend it. */
#ifndef MODEL_CLUSTER_STATE_H
#define MODEL_CLUSTER_STATE_H

#include "model/catalog.h"
#include "model/demand.h"

struct pod {
    const struct shape *shape;           /* NULL before the pod is created and after it is gone */
    uint64_t identity;                   /* the same in every run, for seeded draws */
    usec started;                        /* or NEVER */
    uint32_t node, nominated, only_node; /* or NONE */
    int32_t priority;                    /* the shape's priority, unless the policy has set another */
    uint32_t shape_slot;                 /* the pod's index in topology_counts' list for its shape */
    uint16_t group;                      /* a policy's tier or queue */
    uint8_t gpu;                         /* the GPU that the pod shares on its node, from 1; or 0 */
    bool terminating : 1, preempted : 1;
};

struct trial_step {
    uint32_t pod, node;
    int delta;   /* 1 if the trial added the pod, -1 if it removed it */
    uint8_t gpu; /* the pod's GPU before this step */
};

struct priority_level {
    int32_t priority;
    size_t pods;
};

struct cluster {
    const struct catalog *catalog;
    struct arena arena; /* for whatever must last as long as the cluster */

    const struct object **objects[KINDS]; /* by id; NULL while absent */
    size_t object_slots[KINDS];           /* the ids that `objects` has room for */
    const struct object **nodes;          /* objects[KIND_NODE] */
    size_t node_slots, node_count;        /* the node ids assigned, and the nodes that exist now */

    index_vec nodes_by_rank; /* every id below node_slots: see catalog_node_rank */
    struct map namespace_labels;
    int32_t *allowance;                        /* the disruptions allowed, by PDB id */
    struct selecting_objects *pdbs, *services; /* read them through selection/selecting_objects.h */
    struct cluster_storage *storage;           /* read it through storage/claims.h */
    struct cluster_devices *devices;           /* read it through devices/claims.h */

    VEC(struct pod) pods;
    index_vec *pods_on_node,
        *nominated_pods; /* by node: the bound pods and the nominated pods, in no fixed order */
    size_t nominee_count;
    VEC(struct priority_level) levels; /* the priorities of the pods on nodes, lowest first */

    /* Parallel arrays: [resource][node]. */
    int64_t **allocatable, **used;
    int64_t *scored[2];          /* CPU and memory as the NodeResourcesFit score counts them */
    int64_t *scored_sidecars[2]; /* see struct requests */
    /* Sums over the nodes present, by resource; group_usage is [group * resources + resource]. */
    double *capacity, *usage;
    VEC(double) group_usage;

    /* These counters tell caches when they are out of date.  Trials do not change them. */
    uint64_t revision;          /* counts every change that could alter a decision */
    uint64_t services_revision; /* counts changes to Services */
    uint64_t nodes_revision;    /* counts changes to node objects */
    uint64_t touches;           /* counts changes to a node or its pods */
    uint64_t *last_touch;       /* by node: the value of `touches` at the node's last change */
    uint32_t *touch_ring;       /* a ring buffer of the most recently changed nodes */
    size_t ring_size;

    VEC(struct trial_step) trial;
    struct topology_counts *topology_counts; /* NULL in a cluster that no scheduler looks at */
};

/* The current version of an object, or NULL if it does not exist. */
static inline const struct object *cluster_object(const struct cluster *cluster, enum kind kind, uint32_t id)
{
    return id < cluster->object_slots[kind] ? cluster->objects[kind][id] : NULL;
}

/* Allocatable minus requested.  The result is negative on an overcommitted node. */
static inline int64_t cluster_spare(const struct cluster *cluster, uint32_t resource, uint32_t node)
{
    return cluster->allocatable[resource][node] - cluster->used[resource][node];
}

/* Whether some pod on a node has a priority below this. */
static inline bool cluster_has_lower(const struct cluster *cluster, int32_t priority)
{
    return cluster->levels.len && cluster->levels.at[0].priority < priority;
}

bool cluster_matches(const struct cluster *cluster, const struct pod_matcher *matcher,
                     const struct shape *shape);

#endif
