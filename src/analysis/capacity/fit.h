/* fit.h - would these manifests fit this cluster, how many times over, and if not, why?
 *
 * Pods are placed one by one where the scheduler would put them, higher priorities first, and none is moved
 * or preempted.  No time passes, so nothing finishes. */
#ifndef ANALYSIS_CAPACITY_FIT_H
#define ANALYSIS_CAPACITY_FIT_H

#include "analysis/capacity/desired_pods.h"
#include "analysis/explain/node_diagnosis.h"

/* Copies are not counted beyond this many pods. */
enum { MOST_FITTED_PODS = 1000000 };

struct fit_request {
    const struct trace *cluster, *manifests;
    const desired_pods_list *wanted; /* of the manifests, transplanted into the cluster's catalog */
    const struct policy *policy;
    usec time; /* of the cluster's state; NEVER for its end */
    uint64_t seed;
};

/* Why a pod was refused. */
struct unplaced_workload {
    struct reason reason;
    struct node_diagnosis node_diagnosis;
    size_t victims; /* that it would preempt, or 0 */
};

/* A workload of the manifests, or lone pods that are alike. */
struct fit_item {
    const char *kind;
    struct full_name name;
    int64_t pods, placed;
    struct unplaced_workload *misfit; /* of the first pod that was not placed, or NULL */
};

struct fit_result {
    size_t nodes, pods;     /* of the cluster */
    int64_t waiting, ahead; /* its pods that are still to be placed; and those of them that were, first */
    int64_t replaced;       /* its pods that the manifests take the place of */
    VEC(struct fit_item) items;
    int64_t wanted, placed; /* over all items */

    int64_t copies;             /* that fit whole; DaemonSets are only in the first */
    bool unbounded;             /* counting stopped before any pod was refused */
    int64_t further, copy_size; /* the pods that fit of the next copy, and all of its pods */
    struct fit_item limit;      /* what stops that copy, if the first fits */
    struct notes notes;
};

/* Return 0, or -1 with err set if there are no nodes or no pods, or an extender or a plugin fails.  Release
 * the fit either way. */
int fit_manifests(const struct fit_request *request, struct fit_result *out, struct error *err);
void fit_release(struct fit_result *fit);

static inline bool fit_suffices(const struct fit_result *fit, int64_t copies)
{
    return fit->copies >= (fit->copy_size ? copies : 1);
}

#endif
