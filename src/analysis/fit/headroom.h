/* headroom.h - the room that is left after a change: for autoscaled workloads to grow, and for more copies
 *
 * A further replay answers both.  It applies the change, then scales each autoscaled workload to its maximum
 * and back, and then applies one copy after another.  No pod finishes in it, so it shows the room that there
 * is at once. */
#ifndef ANALYSIS_FIT_HEADROOM_H
#define ANALYSIS_FIT_HEADROOM_H

#include "analysis/fit/items.h"

/* Copies are not counted beyond this many pods, or beyond the second number unless more are asked for. */
enum { MOST_FITTED_PODS = 1000000, USUAL_FITTED_PODS = 1000 };

struct autoscaled {
    const char *kind;
    struct full_name name;
    bool is_in_change;
    int64_t replicas, most;    /* after the change, and its maxReplicas */
    int64_t reachable;         /* the pods that get a node, if it alone is scaled to its maximum */
    int64_t victims;           /* the pods that they preempt */
    struct obstacle *obstacle; /* if it does not reach its maximum; may be NULL */

    const struct workload *workload;
    const struct write *autoscaler;
    usec scaled_from, scaled_until;
};

struct headroom {
    VEC(struct autoscaled) autoscaled; /* those of the change first */
    int64_t untried;                   /* further autoscaled workloads of the cluster */

    int64_t copies, copy_size;    /* the complete copies that fit, and the pods of one, without DaemonSets */
    bool unbounded;               /* counting stopped before any copy failed */
    int64_t further;              /* how many pods of the next copy fit */
    fit_items next_copy;          /* its items, and those of the copies before it */
    const struct fit_item *limit; /* the one that fails, or NULL */

    struct change_replay replays[2];
};

/* `items` are those of `first`, and none of them fails.  `copies` is how many are asked for, or 0 to count
 * none and to try every autoscaled workload.  Return 0, or -1 with the setup's error set.  Release the
 * headroom in both cases. */
int headroom_measure(struct headroom *headroom, const struct replay_setup *setup, struct change_replay *first,
                     const fit_items *items, int64_t copies);
void headroom_release(struct headroom *headroom);

#endif
