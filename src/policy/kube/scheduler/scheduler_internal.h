/* scheduler_internal.h - the state of a running kube-scheduler */
#ifndef POLICY_KUBE_SCHEDULER_SCHEDULER_INTERNAL_H
#define POLICY_KUBE_SCHEDULER_SCHEDULER_INTERNAL_H

#include "base/bucket.h"
#include "policy/kube/framework/message.h"
#include "policy/kube/scheduler/queue.h"
#include "policy/kube/scheduler/scheduler.h"
#include "policy/kube/scheduler/stages.h"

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

    uint32_t hopeful; /* a waiter's slot that has_work found placeable */
    uint64_t hopeful_revision;
};

/* attempt.c: one scheduling cycle, and the same without its effects. */
void attempt(struct kube_scheduler *scheduler, struct queued_pod *queued);
bool attempt_would_act(struct kube_scheduler *scheduler, const struct queued_pod *queued);
void send_binding(struct kube_scheduler *scheduler, struct queued_pod *queued, uint32_t node,
                  struct choice choice);

/* wakeups.c */
void wake_for_freed_room(struct kube_scheduler *scheduler, const struct shape *holder, usec held_since);
void observe_change(struct kube_scheduler *scheduler, const struct change *change);
void nominate(struct kube_scheduler *scheduler, uint32_t pod, uint32_t node);
void flush_unschedulable(struct kube_scheduler *scheduler);
void plan_flush(struct kube_scheduler *scheduler);

/* accounting.c: give each stretch of a wait its cause. */
void account_queued(struct kube_scheduler *scheduler, struct queued_pod *queued);
void account_until_now(struct kube_scheduler *scheduler, struct queued_pod *queued, bool will_bind);
void account_refusal(struct kube_scheduler *scheduler, struct queued_pod *queued, struct reason reason);
void account_rejection(struct kube_scheduler *scheduler, struct queued_pod *queued, struct reason reason);
void account_stale_view(struct kube_scheduler *scheduler, usec lag);

#endif
