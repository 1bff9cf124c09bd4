/* scheduler_state.h - the state of a running kube-scheduler, shared by the files of this folder */
#ifndef POLICY_KUBE_SCHEDULER_SCHEDULER_STATE_H
#define POLICY_KUBE_SCHEDULER_SCHEDULER_STATE_H

#include "base/bucket.h"
#include "policy/kube/framework/message.h"
#include "policy/kube/scheduler/queue.h"
#include "policy/kube/scheduler/stage_state.h"

/* The `rejectors` of a pod that was refused by faults.zeroScoresRefuse, and not by a plugin. */
#define NO_PLUGIN UINT64_MAX

struct kube_scheduler {
    struct scheduler base;
    struct engine *engine;
    struct run *run;
    const struct kube_config *config;
    struct cluster *view;
    struct framework *framework;
    struct framework *fallback;        /* or NULL */
    struct framework *truth_framework; /* on the true cluster, if the view can be stale; else NULL */
    struct queue queue;
    struct repeats *repeats;
    struct stages *stages; /* or NULL */
    struct preemption preemption;
    struct bucket bucket;

    uint32_t scan_start;
    usec busy_until;
    usec next_flush; /* NEVER while no unschedulable pod could get a different result */
    /* Waits of the loop for the API request limit: the total of the earlier waits, and the latest wait. */
    usec limited_total, limited_from, limited_to;
    usec outage_from, outage_to;
    bool refuses_zero_scores;
    usec stale_view_checked;

    /* The queue slot of a pod that has_work found schedulable, and the view's revision at that time. */
    uint32_t schedulable_slot;
    uint64_t schedulable_revision;
};

static inline bool scheduler_has(const struct kube_scheduler *scheduler, enum feature feature)
{
    return release_has(scheduler->config->release, feature);
}

#endif
