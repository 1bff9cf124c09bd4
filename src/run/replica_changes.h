/* replica_changes.h - each service's desired and ready pods over time
 *
 * A DaemonSet, or an owner without a modelled controller, states no number of replicas.  It is taken to want
 * its active pods, and a replacement for each evicted pod. */
#ifndef RUN_REPLICA_CHANGES_H
#define RUN_REPLICA_CHANGES_H

#include "run/run.h"

struct replica_change {
    usec time;
    uint32_t workload;
    int32_t desired, ready; /* differences */
    bool by_eviction;
};

typedef VEC(struct replica_change) replica_changes;

/* In no order.  `workloads` is the set of those that matter, or NULL for all.  The caller releases the list.
 */
replica_changes replica_changes_of(const struct run *run, const struct map *workloads);

/* For vec_sort: by time, and then by workload. */
int replica_changes_in_order(const void *left, const void *right);

#endif
