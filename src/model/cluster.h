/* cluster.h - nodes, and the pods on them, at one instant
 *
 * The same type is the true cluster and each scheduler's view of it.  Read the fields freely; change them
 * only through the functions here, which keep the sums, the census and the log of touched nodes in step.
 * Nodes and pods are known by their ids.  A pod may be on a node that is absent: it then counts for nothing.
 */
#ifndef MODEL_CLUSTER_H
#define MODEL_CLUSTER_H

#include "model/catalog.h"
#include "model/change.h"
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

enum topology_counts_mode { TOPOLOGY_COUNTS_NONE, TOPOLOGY_COUNTS_KEPT, TOPOLOGY_COUNTS_RECOUNTED };

/* An empty cluster.  `claims` has an entry for each claim in the catalog. */
struct cluster *cluster_create(const struct catalog *catalog, const struct pvc_topology *pvcs,
                               enum topology_counts_mode mode);
void cluster_destroy(struct cluster *cluster); /* accepts NULL */

/* Changes to a pod that is not there are ignored, and so is binding a pod to the node that it is on. */
void cluster_apply(struct cluster *cluster, const struct change *change);

/* The present version, or NULL. */
static inline const struct object *cluster_object(const struct cluster *cluster, enum kind kind, uint32_t id)
{
    return cluster->objects[kind][id];
}

/* Give a pod the priority and group that a policy ranks it by. */
void cluster_rank(struct cluster *cluster, uint32_t pod, int32_t priority, uint16_t group);

/* Say which GPU a pod is to share, just before it is bound. */
static inline void cluster_assign_gpu(struct cluster *cluster, uint32_t pod, uint8_t gpu)
{
    cluster->pods.at[pod].gpu = gpu;
}

/* Trials: what if this pod were here, or gone?  Undo them all before the next cluster_apply. */
void cluster_try_adding(struct cluster *cluster, uint32_t pod, uint32_t node);
void cluster_try_removing(struct cluster *cluster, uint32_t pod);
void cluster_undo_to(struct cluster *cluster, size_t trial_length);

/* A cheaper trial, for filters that read only `used`: its maker shifts it back. */
static inline void cluster_shift_used(struct cluster *cluster, uint32_t node, const struct requests *requests,
                                      int64_t delta)
{
    EACH (need, requests->needs)
        cluster->used[need->resource][node] += delta * need->value;
}

/* List, once each, the nodes whose object, pods or nominees have changed since *cursor, and move the cursor
 * to the present.  A new cursor is 0.  The cost follows the number of changes, up to the number of nodes. */
void cluster_touched_since(const struct cluster *cluster, uint64_t *cursor, index_vec *nodes);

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
