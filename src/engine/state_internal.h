/* state_internal.h - the state of a replay, and the functions that the engine's files share */
#ifndef ENGINE_STATE_INTERNAL_H
#define ENGINE_STATE_INTERNAL_H

#include "base/prefault.h"
#include "base/text.h"
#include "engine/event_queue.h"
#include "engine/replay_options.h"
#include "engine/scheduler.h"
#include "model/quota_accounts.h"

struct work {
    usec started; /* when the pod started, which may be before the trace */
    usec since;   /* when the work last began to advance, or to wait for the gang */
    usec ends;    /* when the work will be done; NEVER if it is paused or endless */
    usec saved;   /* work saved by checkpoints, including those of the pods that this one replaces */
    usec restart; /* the time to spend on restarting before the work advances */
    bool advancing;
};

/* The engine's private state for a pod.  It has the same index as the pod's row in run.pods. */
struct pod_state {
    uint32_t task;          /* NONE for a pod that is not in the recording */
    uint32_t revision;      /* the revision of its workload's template */
    uint32_t place;         /* a DaemonSet pod's node, a StatefulSet pod's ordinal, or NONE */
    uint32_t workload_slot; /* index in workload_state.pods */
    uint32_t gang_slot;     /* index in gang_state.pods */
    /* The event of the pod's start, finish or end, whichever is next.  Replace it to change when the pod
     * finishes. */
    event_handle next_stage;
    event_handle readiness; /* the event of its becoming ready, or else available */
    event_handle taint;
    struct work work;
    bool ready;     /* never true of a terminating pod */
    bool available; /* it has been ready for its workload's minReadySeconds */
    bool in_quotas; /* it counts towards its namespace's ResourceQuotas */
    /* What fell due while its node was silent: its next stage, and its becoming ready. */
    bool stage_is_due, readiness_is_due;
    bool withheld; /* hidden from every scheduler until its gang is admitted */
};

enum pod_transition {
    TRANSITION_CREATED,
    TRANSITION_AVAILABLE,
    TRANSITION_UNAVAILABLE, /* the pod was available, and is still active */
    TRANSITION_INACTIVE,    /* the pod has begun to terminate, or has ended without terminating first */
    TRANSITION_GONE,
};

/* Delivers changes in the true cluster to one controller. */
struct informer {
    struct controller *controller;
    struct scheduler *scheduler; /* the controller, if it is a scheduler; otherwise NULL */
    VEC(struct change) delayed;
    size_t delivered;
    index_vec missed; /* nodes whose updates were not delivered */
    event_handle resync;
};

/* The value in engine.task_pods for a task that was deleted, and must get no further pod. */
#define TASK_CANCELLED (NONE - 1)

struct engine {
    const struct trace *trace;
    struct replay_options options;
    struct run *run;
    usec now;
    size_t next_step;
    usec horizon; /* the run lasts at least this long */
    struct event_queue event_queue;
    struct cluster *cluster;
    VEC(struct pod_state) pod_states;
    uint32_t *task_pods; /* each task's latest pod, or NONE */
    /* By task: its new shape after an update, such as the removal of a scheduling gate. */
    struct map task_shapes;
    VEC(struct informer) informers;
    struct map timers; /* by the timer's number */
    uint64_t timers_set;
    struct quota_accounts quota_accounts;
    struct refused_creators *refused_creators;
    struct map silent_nodes;
    index_vec awaiting_volumes; /* the pods that cannot start until a silent node gives up their volume */
    bool mutates_pods;          /* some controller has `mutate_pod` */
    struct controllers *controllers;
    struct cron_jobs *cron_jobs; /* NULL until a CronJob's first Job is due */
    struct gang_lifecycle *gangs;
    /* Indices into run.gang_waits and run.entitlements. */
    struct map entitlements;
    struct pdbs *pdbs;
    struct reservations *reservations; /* NULL until the first reservation */
    /* By node: the event of the drain's next attempt, or -1 while it waits for a PodDisruptionBudget. */
    struct map drains;
    struct map last_drained; /* by node: the time of the last drain attempt, plus 1 */
    struct map drain_causes; /* by node: the cause that a controller gave for the drain */
    struct map drain_starts; /* by node: when the drain began, plus 1 */
    struct map cordons;      /* nodes that a controller keeps cordoned or uncordoned, overriding the trace */
};

static inline struct run_pod *pod_row(const struct engine *engine, uint32_t pod)
{
    return &engine->run->pods.at[pod];
}

/* Whether the pod is neither terminating nor ended. */
static inline bool pod_is_active(const struct engine *engine, uint32_t pod)
{
    return pod_row(engine, pod)->stopping == NEVER && pod_row(engine, pod)->ended == NEVER;
}

static inline event_handle engine_plan(struct engine *engine, usec time, enum event_type type,
                                       uint32_t subject, uint32_t detail)
{
    return event_queue_add(&engine->event_queue, MAX(time, engine->now),
                           (struct event){ type, subject, detail });
}

/* informers.c: apply changes to the true cluster, and deliver them to controllers. */
void informer_release(struct informer *informer);
void informer_handle(struct engine *engine, struct event event);
void engine_publish(struct engine *engine, struct change change);
/* Deliver a change that has already been applied to the true cluster. */
void informers_notify(struct engine *engine, const struct change *change);

/* gang_lifecycle.c and wait_reasons.c.  gang_is_held and gang_forget_if_done accept NONE. */
void gangs_create(struct engine *engine);
void gangs_finish(struct engine *engine, bool settled);
void gang_request_admission(struct engine *engine, uint32_t gang, uint32_t workload);
void gang_forget_if_done(struct engine *engine, uint32_t gang);
bool gang_is_held(const struct engine *engine, uint32_t gang);
void gang_add_pod(struct engine *engine, uint32_t pod); /* call this before the pod is published */
void gang_count_placed(struct engine *engine, uint32_t pod);
void gang_observe(struct engine *engine, uint32_t pod, enum pod_transition transition);
void gang_handle(struct engine *engine, struct event event);
void wait_reason_charge(struct engine *engine, uint32_t pod);

/* timers.c */
void timer_handle_event(struct engine *engine, struct event event);
void timers_release(struct engine *engine);

/* quotas.c: what each ResourceQuota has in use. */
void quota_change(struct engine *engine, const struct object *quota, bool put);
void quotas_count(struct engine *engine, uint32_t pod, bool counts); /* it may be called twice over */

/* pod_admission.c: apply every controller's `mutate_pod`. */
const struct shape *pod_mutate(struct engine *engine, const struct shape *shape);

/* kubelet.c: pods on a node start, become ready and stop, unless the node is silent. */
void kubelet_plan_start(struct engine *engine, uint32_t pod);
void kubelet_start(struct engine *engine, uint32_t pod, usec since); /* `since` may be before the trace */
void kubelet_retry_starts(struct engine *engine);        /* call this when a pod with claims is gone */
void kubelet_adopt(struct engine *engine, uint32_t pod); /* a task's pod that is already on its node */
usec kubelet_stop_delay(struct engine *engine, uint32_t pod, usec grace);
/* Call this when a pod stops being active, between the two calls of pdbs_count. */
void kubelet_withdraw(struct engine *engine, uint32_t pod);
bool kubelet_is_silent(const struct engine *engine, uint32_t node);
/* Return true, and keep the event for later, if it is one that a silent kubelet would have to report. */
bool kubelet_defers(struct engine *engine, struct event event);
void kubelet_handle(struct engine *engine, struct event event);
void kubelet_follow_taints(struct engine *engine, const struct object *before, const struct object *node);
void kubelets_finish(struct engine *engine);

/* pods.c: a pod's life cycle. */
struct pod_order {
    uint32_t task, workload, revision, place, replaces; /* each may be NONE */
    const struct shape *shape;
    sym name;
    uint32_t serial;
};
void pod_create(struct engine *engine, const struct pod_order *order);
/* Create a pod that is already bound to the node, and start it. */
void pod_create_on(struct engine *engine, uint32_t node, const struct pod_order *order);
void pod_arrive(struct engine *engine, uint32_t task);
void pod_cancel(struct engine *engine, uint32_t task); /* the task has been deleted */
void pod_update(struct engine *engine, uint32_t pod, const struct shape *shape);
void pod_remove(struct engine *engine, uint32_t pod, enum removal removal);
void pod_remove_at(struct engine *engine, uint32_t pod, enum removal removal, usec gone);
/* As pod_remove, with this grace period in place of the pod's own. */
void pod_remove_within(struct engine *engine, uint32_t pod, enum removal removal, usec grace);
void pod_handle(struct engine *engine, struct event event);

/* nodes.c: nodes that change, are drained or are lost. */
void node_put(struct engine *engine, const struct object *node);
void node_drop(struct engine *engine, const struct object *node);
void node_drain(struct engine *engine, uint32_t node);
void node_retry_drain(struct engine *engine, uint32_t node);
index_vec node_pods(const struct engine *engine, uint32_t node); /* oldest first; the caller releases it */
void node_watch_taints(struct engine *engine, uint32_t pod);
void node_retry_drains(struct engine *engine);
void node_report_drains(struct engine *engine);

/* prefetch.c */
struct prefault *prefault_arrays_by_pod(struct engine *engine);
void prefetch_for_nearing_events(struct engine *engine);
void prefetch_for_binding(const struct engine *engine, uint32_t node);

/* reservations.c.  reservations_offer lets a newly created pod claim a reservation. */
void reservations_offer(struct engine *engine, uint32_t pod);
void reservations_destroy(struct reservations *reservations); /* accepts NULL */

/* pdbs.c: the disruption controller and the Eviction API. */
struct pdbs *pdbs_create(void);
void pdbs_destroy(struct pdbs *pdbs);
void pdb_put(struct engine *engine, const struct object *pdb);
/* Call this with -1 before each change to a pod, and with 1 after it. */
void pdbs_count(struct engine *engine, uint32_t pod, int delta);
void pdbs_publish(struct engine *engine);
void pdbs_rescale(struct engine *engine, uint32_t workload); /* call this when its scale has changed */

#endif
