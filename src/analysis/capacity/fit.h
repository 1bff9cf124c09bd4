/* fit.h - do these manifests fit this cluster, how many copies fit, and if they do not fit, why?
 *
 * Pods are placed one by one where the scheduler would put them, higher priorities first.  No pod is moved or
 * preempted.  No time passes, so no pod finishes. */
#ifndef ANALYSIS_CAPACITY_FIT_H
#define ANALYSIS_CAPACITY_FIT_H

#include "analysis/capacity/fit_admission.h"
#include "analysis/common/answer.h"
#include "analysis/explain/node_diagnosis.h"

/* Copies are not counted beyond this many pods. */
enum { MOST_FITTED_PODS = 1000000 };

struct fit_request {
    const struct trace *cluster, *manifests;
    const desired_pods_list *wanted; /* the manifests' pods, converted by desired_pods_convert */
    const struct policy *policy;
    struct fit_admission *admission; /* prepared, and used up by one call */
    usec time; /* the time of the cluster state to use; NEVER for the end of the trace */
    uint64_t seed;
};

/* Why a pod was refused. */
struct unplaced_workload {
    struct reason reason;
    struct node_diagnosis node_diagnosis;
    struct full_name refused_by; /* the ResourceQuota or LimitRange, or empty; `reason.detail` points here */
    size_t victims;              /* the number of pods that it would preempt, or 0 */
};

/* A workload in the manifests, or a group of identical pods without an owner. */
struct fit_item {
    const char *kind;
    struct full_name name;
    int64_t pods, placed;
    struct unplaced_workload *unplaced_pod; /* for the first pod that was not placed, or NULL */
};

struct fit_result {
    const struct settings *settings; /* the policy's */
    size_t nodes, pods;              /* in the cluster */
    /* The cluster's own pods that had no node, and how many of those were placed before the manifests. */
    int64_t waiting, ahead;
    int64_t replaced; /* the cluster's pods that the manifests replace */
    VEC(struct fit_item) items;
    int64_t wanted, placed; /* over all items */

    int64_t copies;             /* the complete copies that fit; only the first includes DaemonSets */
    bool unbounded;             /* counting stopped before any pod was refused */
    int64_t further, copy_size; /* how many pods of the next copy fit, and how many pods a copy has */
    struct fit_item limit;      /* the item that blocks the next copy, if the first copy fits */
    struct notes notes;
};

/* Return 0, or -1 with err set if there are no nodes or no pods, or if an extender or a plugin fails.
 * Release the result in both cases. */
int fit_manifests(const struct fit_request *request, struct fit_result *out, struct error *err);
void fit_release(struct fit_result *fit);

static inline bool fit_suffices(const struct fit_result *fit, int64_t copies)
{
    return fit->copies >= (fit->copy_size ? copies : 1);
}

static inline enum answer fit_answer(const struct fit_result *fit, int64_t copies)
{
    return answer_of(fit_suffices(fit, copies), notes_have_omission(&fit->notes));
}

#endif
