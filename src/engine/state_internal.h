/* state_internal.h - the state of a replay, and how the engine's files call one another */
#ifndef ENGINE_STATE_INTERNAL_H
#define ENGINE_STATE_INTERNAL_H

#include "base/prefault.h"
#include "engine/event_queue.h"
#include "engine/replay_options.h"
#include "engine/scheduler.h"

struct work {
    usec started; /* the pod, which may be before the trace */
    usec since;   /* when it last began to advance, or to wait for its gang */
    usec ends;    /* NEVER unless it is advancing towards an end */
    usec saved;   /* by checkpoints, its predecessors' included */
    usec restart; /* what it spends before it advances */
    bool advancing;
};

/* What the engine knows of a pod beyond its row in the run; the same index. */
struct pod_state {
    uint32_t task;           /* or NONE for a pod that the recording did not have */
    uint32_t revision;       /* of its workload */
    uint32_t place;          /* a DaemonSet pod's node, a StatefulSet pod's ordinal, or NONE */
    uint32_t workload_slot;  /* in its owner's list */
    uint32_t gang_slot;      /* in its gang's */
    event_handle next_stage; /* its start, its finish or its end: moving this moves the pod's finish */
    event_handle availability, taint;
    struct work work;
    bool available;
    bool withheld; /* from every scheduler, until its gang is admitted */
};

enum pod_transition {
    TRANSITION_CREATED,
    TRANSITION_AVAILABLE,
    TRANSITION_INACTIVE, /* it is no longer active: it has begun to stop, or has ended without stopping */
    TRANSITION_GONE,
};

/* The way from the true cluster to one controller. */
struct informer {
    struct controller *controller;
    struct scheduler *scheduler; /* the same, if it is one; else NULL */
    VEC(struct change) delayed;
    size_t delivered;
    index_vec missed; /* nodes whose changes it has not been shown */
    event_handle resync;
};

/* In engine.task_pods, for a task that was deleted before it had a pod. */
#define TASK_CANCELLED (NONE - 1)

struct engine {
    const struct trace *trace;
    struct replay_options options;
    struct run *run;
    usec now;
    struct event_queue event_queue;
    struct cluster *cluster;
    VEC(struct pod_state) pod_states;
    uint32_t *task_pods;    /* each task's latest pod, or NONE */
    struct map task_shapes; /* of tasks whose pods have been updated, such as by lifting a gate */
    VEC(struct informer) informers;
    struct map timers; /* by number */
    uint64_t timers_set;
    index_vec refused_tasks; /* whose pods were to arrive as recorded, and were not admitted */
    struct controllers *controllers;
    struct gang_lifecycle *gangs;
    struct map wait_reasons, entitlements; /* to their places in the run */
    struct pdbs *pdbs;
    struct reservations *reservations; /* NULL until the first is made */
    struct map drains;       /* node to the ticket of its next attempt, or -1 while it waits for a budget */
    struct map last_drained; /* node to when, plus 1 */
    struct map drain_causes; /* node to the cause that an actor gave its drain */
    struct map cordons;      /* nodes that an actor holds cordoned, or open, against the trace */
};

static inline struct run_pod *pod_row(const struct engine *engine, uint32_t pod)
{
    return &engine->run->pods.at[pod];
}

/* Neither stopping nor ended. */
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

/* feeds.c: apply a change to the true cluster and pass it on to the schedulers' views. */
void informer_release(struct informer *informer);
void informer_handle(struct engine *engine, struct event event);
void engine_publish(struct engine *engine, struct change change);
void informers_notify(struct engine *engine,
                      const struct change *change); /* one that the true cluster has had */

/* gangs.c and verdicts.c.  gang_is_held and gang_review accept NONE. */
void gangs_create(struct engine *engine);
void gangs_finish(struct engine *engine, bool settled);
void gang_request_admission(struct engine *engine, uint32_t gang, uint32_t workload);
void gang_forget_if_done(struct engine *engine, uint32_t gang); /* dismiss it, if it is over */
bool gang_is_held(const struct engine *engine, uint32_t gang);
void gang_add_pod(struct engine *engine, uint32_t pod); /* before anyone else hears of the pod */
void gang_count_placed(struct engine *engine, uint32_t pod);
void gang_observe(struct engine *engine, uint32_t pod, enum pod_transition transition);
void gang_handle(struct engine *engine, struct event event);
void wait_reason_charge(struct engine *engine, uint32_t pod);

/* timers.c */
void timer_handle_event(struct engine *engine, struct event event);
void timers_release(struct engine *engine);

/* pod_admission.c */
bool pod_is_admitted(struct engine *engine, const struct shape *shape, uint32_t workload);

/* pods.c: the life cycle. */
struct pod_order {
    uint32_t task, workload, revision, place, replaces; /* NONE where there is none */
    const struct shape *shape;
    sym name;
    uint32_t serial;
};
void pod_create(struct engine *engine, const struct pod_order *order);
void pod_create_on(struct engine *engine, uint32_t node, const struct pod_order *order); /* and start it */
void pod_arrive(struct engine *engine, uint32_t task);
void pod_arrive_again(struct engine *engine, uint32_t task); /* after its creation was refused */
void pod_update(struct engine *engine, uint32_t pod, const struct shape *shape);
void pod_remove(struct engine *engine, uint32_t pod, enum removal removal);
void pod_remove_at(struct engine *engine, uint32_t pod, enum removal removal, usec gone);
void pod_handle(struct engine *engine, struct event event);

/* nodes.c: nodes that change, are drained or are lost. */
void node_put(struct engine *engine, const struct object *node);
void node_drop(struct engine *engine, const struct object *node);
void node_drain(struct engine *engine, uint32_t node);
void node_watch_taints(struct engine *engine, uint32_t pod);
void node_retry_drains(struct engine *engine);
void node_report_drains(struct engine *engine);

/* prefetch.c */
struct prefault *prefault_arrays_by_pod(struct engine *engine);
void prefetch_for_nearing_events(struct engine *engine);
void prefetch_for_binding(const struct engine *engine, uint32_t node);

/* reservations.c */
void reservations_offer(struct engine *engine, uint32_t pod); /* to a pod that has just been created */
void reservations_destroy(struct reservations *reservations); /* accepts NULL */

/* budgets.c: the disruption controller and the eviction API. */
struct pdbs *pdbs_create(void);
void pdbs_destroy(struct pdbs *pdbs);
void pdb_put(struct engine *engine, const struct object *pdb);
void pdbs_count(struct engine *engine, uint32_t pod, int delta); /* around each change to a pod */
void pdbs_publish(struct engine *engine);
void pdbs_rescale(struct engine *engine);

#endif
