/* cluster_state.h - nodes, and the pods on them, at one instant: the fields, and questions about them
 *
 * The same type is the true cluster and each scheduler's view of it.  Read the fields freely, and change them
 * only through cluster.h.  Nodes and pods are known by their ids.  A pod may be on a node that is absent: it
 * then counts for nothing.
 *
 * A run may create nodes, so node_slots can grow with any change, and the arrays by node then move.  Code
 * that keeps an array by node must extend it. */
#ifndef MODEL_CLUSTER_STATE_H
#define MODEL_CLUSTER_STATE_H

#include "model/catalog.h"
#include "model/demand.h"

struct pod {
    const struct shape *shape;           /* NULL before its creation and after it is gone */
    uint64_t identity;                   /* the same in every run, for seeded draws */
    usec started;                        /* or NEVER */
    uint32_t node, nominated, only_node; /* or NONE */
    int32_t priority;                    /* its shape's, unless the policy ranks pods in its own way */
    uint32_t shape_slot;                 /* its place in the census's list of its shape's pods */
    uint16_t group;                      /* a policy's tier or queue */
    uint8_t gpu;                         /* the one that it shares on its node, from 1; else 0 */
    bool terminating : 1, preempted : 1;
};

struct trial_step {
    uint32_t pod, node;
    int delta;   /* 1 if the trial added the pod, -1 if it removed it */
    uint8_t gpu; /* the pod's, before */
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
    size_t node_slots, node_count;        /* ids given out, and nodes present */

    struct map namespace_labels;
    int32_t *allowance;        /* by budget id */
    struct pvc_topology *pvcs; /* by claim id */

    VEC(struct pod) pods;
    index_vec *residents, *nominees; /* by node, in no set order */
    size_t nominee_count;
    VEC(struct priority_level) levels; /* of the pods on nodes, lowest first */

    /* Parallel arrays: [resource][node]. */
    int64_t **allocatable, **used;
    int64_t *scored[2]; /* CPU and memory as the NodeResourcesFit score counts them */
    /* Sums over the nodes present, by resource; group_usage is [group * resources + resource]. */
    double *capacity, *usage;
    VEC(double) group_usage;

    /* For caches.  Trials move none of these. */
    uint64_t revision;          /* counts every change that could alter a decision */
    uint64_t services_revision; /* counts changes to Services */
    uint64_t nodes_revision;    /* counts changes to node objects */
    uint64_t touches;           /* counts changes to a node or its pods */
    uint64_t *last_touch;       /* by node */
    uint32_t *touch_ring;       /* the nodes of the latest touches */
    size_t ring_size;

    VEC(struct trial_step) trial;
    struct topology_counts *topology_counts; /* NULL in a cluster that no scheduler looks at */
};

/* The present version, or NULL. */
static inline const struct object *cluster_object(const struct cluster *cluster, enum kind kind, uint32_t id)
{
    return id < cluster->object_slots[kind] ? cluster->objects[kind][id] : NULL;
}

/* Negative on an overfull node. */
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

/* Whether some disruption budget covers pods of this shape. */
bool cluster_has_pdb_for(const struct cluster *cluster, const struct shape *shape);

#endif
