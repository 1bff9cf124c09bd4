/* run.h - what happened in one run, simulated or recorded: all that the results need
 *
 * A run points into its trace, which must outlive it.  Times are NEVER for what did not happen. */
#ifndef RUN_RUN_H
#define RUN_RUN_H

#include "model/change.h"
#include "model/trace.h"
#include "run/declaration.h"
#include "run/settings.h"

/* Why a pod waited.  Every microsecond of a wait has exactly one. */
enum cause {
    CAUSE_SCHEDULING, /* its own cycle and its binding request */
    CAUSE_BEHIND,
    CAUSE_BACKOFF,
    CAUSE_REQUEST_LIMIT,
    QUEUE_CAUSES, /* those above touch nearly every pod, and have no detail */

    CAUSE_SHORTAGE = QUEUE_CAUSES, /* detail: the resource */
    CAUSE_FRAGMENTATION,           /* detail: the resource */
    CAUSE_CONSTRAINT,              /* detail: the plugin */
    CAUSE_VICTIMS,
    CAUSE_GATED,
    CAUSE_GANG,     /* it could go, and too few of its gang could */
    CAUSE_QUOTA,    /* detail: the queue */
    CAUSE_SESSION,  /* until a periodic scheduler next looks */
    CAUSE_RESERVED, /* the room is kept for an earlier job */
    CAUSE_NO_SCHEDULER,
    CAUSE_STALE_CACHE,
    CAUSE_OUTAGE,
    CAUSE_UNOBSERVED, /* before the trace's start, or owing to something that is not modelled */
    CAUSES
};

struct reason {
    enum cause cause;
    const char *detail; /* NULL, or text that lasts as long as the trace; equal texts are one pointer */
    usec seen;          /* an instant at which it held, for `explain` to look at; or NEVER */
};

/* One pod's time on one cause that is not among the queue's. */
struct run_wait {
    struct reason reason;
    usec duration;
    usec began;    /* for the first time */
    uint32_t next; /* of the same pod, or NONE */
};

/* What the scheduler saw when it chose a node. */
struct choice {
    usec decided;
    uint32_t runner_up; /* or NONE */
    uint32_t scan_start;
};

struct run_pod {
    const struct shape *shape; /* when it was created; NULL if the input never shows it */
    uint64_t identity;
    sym namespace, name;
    uint32_t serial;   /* if not 0, `name` is a prefix and this makes the rest: see run_pod_name */
    uint32_t workload; /* or NONE, as are the next four */
    uint32_t node, only_node;
    uint32_t replaces, evictor;
    struct membership member; /* its gang is NONE only for a recorded pod that is no demand */
    uint32_t attempts;
    uint32_t first_wait;
    usec created, scheduled, started, stopping, ended;
    usec freed; /* of a recorded pod: when its end was asked for, which is when others could first see it */
    struct choice choice;
    usec accounted_to; /* how much of its wait has been given causes */
    usec waits[QUEUE_CAUSES];
    usec held; /* how long admission held its gang before it was created */
    usec idle; /* how long it held a node's room, bound or reserved, while its gang was incomplete */
    usec lost; /* the work that an eviction undid */
    enum outcome outcome;
    enum removal removal;
    const char *eviction_cause; /* as its evictor named it; NULL where the removal says all */
    bool in_place;
    uint8_t
        gpu; /* the one that it shares on its node, else 0; a scheduler may say as it asks for the binding */
};

/* The same index as in the demand. */
struct run_gang {
    sym queue;       /* `default` unless it names one; a scheduler with queues of its own changes it */
    int32_t minimum; /* as declared, or its size under gangs.everyJob */
    usec admitted;   /* for the first time */
    usec unserved;   /* how long it was held, to its end or the run's, without being admitted again */
    bool stuck;      /* at the end, some members hold room and the rest never can */
};

/* One gang's time on one cause, in the words of the last verdict. */
struct run_gang_wait {
    uint32_t gang;
    struct reason reason;
    usec duration;
    char *message;
};

struct run_entitlement {
    usec time;
    sym queue;
    uint32_t resource;
    double amount;
};

struct run_job {
    const struct workload *workload;
    usec placed, finished;
    bool failed;
};

/* A change that the rows of pods do not show. */
struct run_change {
    usec time;
    struct change change;
};

/* The first time that a pod was spared an eviction for this cause and reason. */
struct run_refusal {
    usec time;
    uint32_t pod;
    const char *cause, *reason;
};

/* A cordon that was an actor's doing, and not the trace's. */
struct run_cordon {
    usec time;
    uint32_t node;
    const char *cause;
};

/* A pool from this instant until its next entry, or the run's end. */
struct pool_cost {
    usec time;
    sym pool; /* among the `names` below */
    int64_t nodes;
    double per_hour;
};

struct node_costs {
    struct symbols names;          /* of the pools, numbered from 1 */
    VEC(struct pool_cost) entries; /* by time */
    bool priced;                   /* prices were given */
    size_t nodes;                  /* distinct ones, of the trace and of the run */
    int64_t recorded_actions;      /* of a recording's autoscaler, which the run followed */
};

struct run_component {
    const struct declaration *declaration;
    void *state;
};

struct run {
    const struct trace *trace;     /* NULL in one read back from results: it has only pods' names */
    const struct catalog *catalog; /* the trace's, with whatever the run has added */
    struct catalog overlay;        /* for run_edit_catalog alone */
    bool recorded;
    uint64_t seed;
    struct settings settings;
    usec now, end;
    VEC(struct run_pod) pods;
    VEC(struct run_wait) waits;
    VEC(struct run_job) jobs;
    struct run_gang *gangs;
    VEC(struct run_gang_wait) gang_waits;
    VEC(struct run_entitlement) entitlements;
    VEC(struct run_change) changes;
    VEC(struct run_refusal) refusals;
    VEC(struct run_cordon) cordons;

    VEC(sym) node_groups; /* by node, if a component groups them in its own way: the group's name, or empty */
    struct arena arena;   /* for the versions of nodes that the run made */
    struct node_costs node_costs;
    VEC(struct run_component) components;
    int64_t zero_score_cycles;
    int64_t conflicts;  /* pods that failed at their node, for room that their scheduler took to be free */
    struct notes notes; /* the run's own; the trace has more */
    bool failed;        /* see run_fail */
    struct error failure;
};

struct run *run_create(const struct trace *trace, const struct settings *settings);
void run_destroy(struct run *run); /* accepts NULL */

/* During a replay: the run's own catalog, in which a controller may decode new nodes, objects and shapes. The
 * first call copies the indices of the trace's catalog.  Give a new object to engine_put_object. */
struct catalog *run_edit_catalog(struct run *run);

/* For the engine, around a replay.  In between, `catalog` keeps one address whether or not the run adds to
 * it. */
void run_open_catalog(struct run *run);
void run_close_catalog(struct run *run);

/* What a component collects in this run, made at the first call: `run_state_size` zeroed bytes that last as
 * long as the run. */
void *run_state(struct run *run, const struct declaration *component);

/* The same without making it; NULL if it was never asked for. */
const void *run_find_state(const struct run *run, const struct declaration *component);

/* The run cannot go on.  The first message is kept; the caller carries on harmlessly, the clock stops after
 * the present turn, and policy_run gives the message in place of the run, so nothing is stored. */
PRINTF_LIKE(2) void run_fail(struct run *run, const char *format, ...);

/* Add a pod that has only just been created, and return its id. */
uint32_t run_add_pod(struct run *run, sym namespace, sym name, uint32_t serial, usec created);

/* `room` may hold the result. */
const char *run_pod_name(const struct run *run, const struct run_pod *pod, struct full_name *room);

static inline const char *run_eviction_cause(const struct run_pod *pod)
{
    return pod->eviction_cause ? pod->eviction_cause : removal_name(pod->removal);
}

/* When a pod's wait ends: at its binding, else its end, else the run's. */
static inline usec run_wait_end(const struct run *run, const struct run_pod *pod)
{
    return pod->scheduled != NEVER ? pod->scheduled : MIN(pod->ended, run->end);
}

/* For run_charge alone. */
void run_charge_wait(struct run *run, struct run_pod *pod, struct reason reason, usec duration);

/* Give `reason` to the part of the pod's wait, up to `until`, that has no cause yet. */
static inline void run_charge(struct run *run, uint32_t id, struct reason reason, usec until)
{
    struct run_pod *pod = &run->pods.at[id];
    usec duration = MIN(until, run_wait_end(run, pod)) - pod->accounted_to;
    if (duration <= 0)
        return;
    pod->accounted_to += duration;
    if (reason.cause < QUEUE_CAUSES)
        pod->waits[reason.cause] += duration;
    else
        run_charge_wait(run, pod, reason, duration);
}

/* Make the jobs from the pods, once the run has ended.  `unfinished`, by workload, marks those whose
 * controller has pods still to make; it may be NULL. */
void run_add_jobs(struct run *run, const bool *unfinished);

const char *cause_name(enum cause cause);

static inline struct reason because(enum cause cause)
{
    return (struct reason){ cause, NULL, NEVER };
}

#endif
