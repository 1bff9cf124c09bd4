/* waiting_pods.h - the pods that a run did not serve, by owner, and why */
#ifndef ANALYSIS_SIZE_WAITING_PODS_H
#define ANALYSIS_SIZE_WAITING_PODS_H

#include "analysis/size/resizing.h"
#include "base/hash.h"
#include "run/run.h"

/* A pod without an owner stands for itself. */
static inline uint64_t owner_key(uint32_t workload, sym namespace, sym name)
{
    return workload == NONE ? key_pair(namespace, name) : key_pair(NONE, workload);
}

/* An outage's workloads are known by name.  `kind` is empty for a pod without an owner. */
static inline uint64_t name_key(sym kind, sym namespace, sym name)
{
    return hash_mix(key_pair(namespace, name), kind);
}

/* Some pods of one owner.  It outlives the run.  A zeroed one stands for no pod. */
struct waiting_pods {
    uint64_t owner; /* an owner_key, or after an outage a name_key */
    int64_t count;
    char *owner_name;     /* NAMESPACE/NAME */
    char *pod_name;       /* the same for one of the pods; NULL if none was created */
    double size;          /* that pod's share_of_node */
    bool lacks_only_room; /* it waits for room, which a new node of the pool would have */
    bool on_lost_node;    /* the pod has a node, which is silent; there is then no cause */
    bool is_of_job, is_of_daemon_set;
    enum cause cause;
    char *detail;      /* of the cause; may be empty */
    char *volume_zone; /* where its volume is, or NULL */

    usec waited; /* NEVER if it got no node */

    /* The zone, node or other domain after whose loss they do not return, or NULL.  `detail` then says why.
     */
    char *lost;
    bool is_not_replaced; /* no controller makes a new pod, so no node can help */
};

typedef VEC(struct waiting_pods) waiting_list;

/* The pods that never got a node, are left on a lost one, or were never admitted, the largest first. */
waiting_list waiting_pods_unserved(const struct run *run, const struct resizing *resizing,
                                   const struct pool_type *type);

/* Of those, only the ones that are still Pending, held or on a lost node when the run ends.  They have no
 * `size`. */
waiting_list waiting_pods_at_end(const struct run *run);

/* The pod or the held job that waited longest for one cause, among those that were served and whose owner is
 * not in `excused`. */
struct waiting_pods waiting_pods_longest(const struct run *run, const struct map *excused);

struct waiting_pods waiting_pods_copy(const struct waiting_pods *pods);
void waiting_pods_release(struct waiting_pods *pods);
void waiting_list_release(waiting_list *list);

#endif
