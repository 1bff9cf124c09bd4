/* scheduler_state.h - the state of a running kube-scheduler, shared by the files of this folder */
#ifndef POLICY_KUBE_SCHEDULER_SCHEDULER_STATE_H
#define POLICY_KUBE_SCHEDULER_SCHEDULER_STATE_H

#include "base/bucket.h"
#include "policy/kube/framework/message.h"
#include "policy/kube/scheduler/queue.h"
#include "policy/kube/scheduler/stage_state.h"

/* As the rejectors of a pod that a fault refused. */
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
    struct stages *stages; /* or NULL */
    struct preemption preemption;
    struct bucket bucket;

    uint32_t scan_start;
    usec busy_until;
    usec next_flush; /* NEVER while no pod in the pool could fare differently */
    usec limited_total, limited_from,
        limited_to; /* time that the loop has waited for tokens, and its last such wait */
    usec outage_from, outage_to;
    bool refuses_zero_scores;
    usec stale_view_checked;

    uint32_t schedulable_slot; /* a waiter's slot that has_work found placeable */
    uint64_t schedulable_revision;
};

#endif
