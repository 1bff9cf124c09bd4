/* kueue_workloads.h - the Workloads of a recorded Kueue, as jobs of the model and the changes to them */
#ifndef ANALYSIS_VERIFY_KUEUE_WORKLOADS_H
#define ANALYSIS_VERIFY_KUEUE_WORKLOADS_H

#include "model/trace.h"
#include "policy/kueue/controller.h"

/* A Workload as one of its versions shows it. */
struct workload_status {
    enum job_phase phase; /* absent, pending, admitted or evicted */
    bool is_preempted;
    bool is_readable; /* the policy has its flavors, and the input has its nodes */
    int32_t priority, min_count;
    usec admitted;
    usec stated_admitted; /* by its QuotaReserved condition, in whole seconds since 1970; or NEVER */
    struct set_state *sets;
    SPAN(struct placement) placements; /* by pod set, and then in the recorded order */
};

struct workload_change {
    const struct version *version;
    uint32_t job;
    uint32_t preemptor; /* the job for which it was preempted, or NONE if the input does not say */
    const struct workload_status *before, *after;
};

typedef VEC(struct workload_change) workload_changes;

static inline bool status_has_quota(const struct workload_status *status)
{
    return status->phase == JOB_ADMITTED || status->phase == JOB_EVICTED;
}

/* Add an absent job to `kueue` for each Workload whose ClusterQueue the policy has, and return the changes in
 * the order received.  The decoder writes to an overlay of the trace's catalog.
 */
workload_changes read_kueue_workloads(const struct trace *trace, struct decoder *decoder,
                                      struct kueue *kueue);

#endif
