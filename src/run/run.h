/* run.h - everything that happened in one run, simulated or recorded, that the results need
 *
 * A run points into its trace, so the trace must outlive it.  The time of something that did not happen is
 * NEVER. */
#ifndef RUN_RUN_H
#define RUN_RUN_H

#include "model/change.h"
#include "model/trace.h"
#include "run/declaration.h"
#include "run/settings.h"

/* Why a pod waited.  Every microsecond of a wait has exactly one cause. */
enum cause {
    CAUSE_SCHEDULING, /* the pod's own scheduling cycle and binding request */
    CAUSE_BEHIND,
    CAUSE_BACKOFF,
    CAUSE_REQUEST_LIMIT,
    QUEUE_CAUSES, /* the causes above affect nearly every pod, and have no detail */

    CAUSE_SHORTAGE = QUEUE_CAUSES, /* detail: the resource */
    CAUSE_FRAGMENTATION,           /* detail: the resource */
    CAUSE_CONSTRAINT,              /* detail: the plugin */
    CAUSE_VICTIMS,
    CAUSE_GATED,
    CAUSE_GANG,     /* the pod fits, but too few members of its gang do */
    CAUSE_QUOTA,    /* detail: the queue */
    CAUSE_SESSION,  /* waiting for a periodic scheduler's next session */
    CAUSE_RESERVED, /* the free resources are reserved for an earlier job */
    CAUSE_NO_SCHEDULER,
    CAUSE_STALE_CACHE,
    CAUSE_OUTAGE,
    CAUSE_UNOBSERVED, /* the wait was before the trace, or its cause is not modelled */
    CAUSE_OVERSIZED, /* detail: the resource, of which the pod requests more than any node that it may use has
                      */
    CAUSE_QUEUE_HEAD, /* jobs start in order, and the first has not started */
    CAUSE_ENQUEUED,   /* a job that is admitted, but cannot run, counts against the limit on admissions */
    CAUSE_ADMISSION,  /* the gang is held, and no controller has said why */
    /* The API server refused to create the pod.  The detail is the object's NAMESPACE/NAME. */
    CAUSE_RESOURCE_QUOTA,
    CAUSE_LIMIT_RANGE,
    CAUSES
};

struct reason {
    enum cause cause;
    /* NULL, or text that lasts as long as the trace.  Equal texts must be the same pointer. */
    const char *detail;
    usec seen; /* an instant at which the cause applied, for `explain`; or NEVER */
};

static inline bool reasons_equal(struct reason a, struct reason b)
{
    return a.cause == b.cause && a.detail == b.detail;
}

/* Whether the cause supposes that the free room would be enough for the pod.  Other pods may need the same
 * room: see shared_room.h. */
static inline bool cause_claims_room(enum cause cause)
{
    return cause == CAUSE_FRAGMENTATION || cause == CAUSE_QUEUE_HEAD;
}

/* The time that one pod waited for one cause.  Causes before QUEUE_CAUSES are in run_pod instead. */
struct run_wait {
    struct reason reason;
    usec duration;
    usec began;        /* when the cause first applied */
    uint32_t next;     /* the index of the same pod's next entry, or NONE */
    usec since, until; /* the latest unbroken stretch of this wait */
};

/* An earlier unbroken stretch of a wait whose cause claims room. */
struct run_stretch {
    uint32_t pod, wait;
    usec from, to;
};

/* An unbroken part of a pod's wait that has one cause. */
struct run_wait_period {
    uint32_t pod;
    struct reason reason;
    usec from, to;
};

/* What the scheduler saw when it chose a node. */
struct choice {
    usec decided;
    uint32_t runner_up; /* or NONE */
    uint32_t scan_start;
};

/* The facts that most pods do not have.  A run may hold millions of pods, so those that have none share one
 * copy.  Change them through run_edit_extras. */
struct run_pod_extras {
    uint32_t only_node, replaces, evictor; /* each may be NONE */
    uint32_t last_period;                  /* the index of its latest entry in wait_periods, plus 1 */
    /* For a recorded pod: when the API server received the request that ended it.  No scheduler could have
     * seen its resources as free any earlier. */
    usec freed;
    usec held; /* how long admission, of its gang or by the API server, delayed the pod's creation */
    usec idle; /* how long the pod held resources, bound or reserved, while its gang was incomplete */
    usec lost; /* the work that was lost to an eviction */
    /* The cause that the evicting controller gave; NULL if `removal` is the cause. */
    const char *eviction_cause;
    uint32_t high_waits[QUEUE_CAUSES]; /* see run_pod.low_waits */
};

extern const struct run_pod_extras run_no_extras;

struct run_pod {
    const struct shape *shape;           /* the shape at creation; NULL if the input never shows it */
    const struct run_pod_extras *extras; /* never NULL */
    sym namespace, name;
    uint32_t serial;          /* if not 0, `name` is a prefix and this gives the suffix: see run_pod_name */
    uint32_t workload, node;  /* each may be NONE */
    struct membership member; /* the gang is NONE only for a recorded pod that is not part of the demand */
    uint32_t attempts;
    uint32_t first_wait;
    enum outcome outcome;
    enum removal removal;
    bool already_on_node : 1;
    bool on_silent_node : 1; /* at the end of the run, and it is not a DaemonSet pod or a static pod */
    /* The index of the GPU that the pod shares on its node, or otherwise 0.  A scheduler may set this when it
     * asks for the binding. */
    uint8_t gpu;
    usec created, scheduled, started, stopping, ended;
    usec ready; /* when the pod first became ready */
    struct choice choice;
    usec accounted_to; /* the pod's wait has causes up to this instant */
    /* The low 32 bits of each of these waits, which is all of a wait under 71 minutes: see run_queue_wait. */
    uint32_t low_waits[QUEUE_CAUSES];
};

/* Has the same index as the gang in the demand. */
struct run_gang {
    /* `default` unless the gang names a queue.  A scheduler with its own queues may change this. */
    sym queue;
    int32_t minimum; /* as declared, or the gang's size under gangs.everyJob */
    usec admitted;   /* when the gang was first admitted */
    /* The length of a hold that never ended in admission, up to the end of the gang or of the run. */
    usec unserved;
    bool stuck;         /* at the end, some members hold resources and the rest can never start */
    uint32_t last_wait; /* the index of its latest entry in gang_waits, or NONE */
};

/* A period in which one gang waited for one cause.  If `duration` is less than the time from `began` to
 * `ended`, the cause alternated with others. */
struct run_gang_wait {
    uint32_t gang;
    uint32_t previous; /* the index of the same gang's previous entry, or NONE */
    struct reason reason;
    usec began, ended, duration;
    char *message;       /* the latest in the period, or NULL */
    size_t cause_length; /* how much of `message` gives the cause; the rest quotes the real scheduler */
    int32_t pods;        /* how many pods were created later because of this period, or were never created */
    bool held;           /* the gang was waiting for admission */
    bool at_end;         /* the cause still applied when the run ended */
};

/* A cause that applied for no time at all matters only if the run ended with it. */
static inline bool gang_wait_counts(const struct run_gang_wait *wait)
{
    return wait->duration > 0 || wait->at_end;
}

/* From `time` until the queue's next entry, the other jobs in the queue wait for this one to start. */
struct run_queue_head {
    usec time;
    const char *queue; /* NULL for a scheduler's only queue, which ignores priorities */
    uint32_t gang;
};

enum obstacle_goal { GOAL_ADD_NODE, GOAL_REMOVE_NODE, GOAL_EVICT, GOAL_END_LOOP, GOAL_PLACE, GOAL_REPLACE };

/* Why an autoscaler, a descheduler or a drain did not reach a goal.  The texts last as long as the run. */
struct run_obstacle {
    const char *actor;
    enum obstacle_goal goal;
    uint32_t node, pod; /* each may be NONE */
    const char *reason; /* a clause that can follow "because" */
    const char *budget; /* the PodDisruptionBudgets that are in the way, or NULL */
};

/* Pods that the API server kept refusing to create, until they were no longer wanted or the run ended. */
struct run_refused_pods {
    uint32_t workload; /* or NONE */
    int32_t count;
    usec waited;
};

/* A pod that had been ready stopped being so, or was ready again. */
struct run_readiness {
    usec time;
    uint32_t pod;
    bool ready;
};

/* From `time` on, a workload with a modelled controller asks for this many pods. */
struct run_scaling {
    usec time;
    uint32_t workload;
    int32_t replicas;
};

struct run_entitlement {
    usec time;
    sym queue;
    uint32_t resource;
    double amount;
};

struct run_job {
    const struct workload *workload;
    usec submitted, placed, finished;
    bool failed;
};

/* A change to the cluster that the pods' rows do not show. */
struct run_change {
    usec time;
    struct change change;
};

/* The first time that a pod's eviction was refused for this cause and reason. */
struct run_refusal {
    usec time;
    uint32_t pod;
    const char *cause, *reason;
};

/* A cordon that came from a controller, not from the trace. */
struct run_cordon {
    usec time;
    uint32_t node;
    const char *cause;
};

/* A node that an autoscaler asked for. */
struct run_launch {
    usec time;  /* when it asked */
    usec ready; /* when the node could first take pods, or NEVER */
    uint32_t node;
    const char *why; /* for users: what the node was for, and why it has its type; from run_format */
};

#define REMOVED_AS_LOST "Lost" /* the reason for a node that the cloud deletes after --lose */

#define REMOVED_BY_UPGRADE "Upgraded"

/* Why a part of the policy removed a node. */
struct run_node_removal {
    uint32_t node;
    const char *reason; /* in upstream's words, such as Underutilized; must last as long as the run */
    usec time;
};

/* A node's time in the cluster. */
struct node_lifetime {
    usec from, to;                   /* `to` is NEVER if the node stays */
    const struct object *node;       /* its last version */
    sym pool;                        /* a symbol in node_costs.names */
    double per_hour;                 /* NaN if it has no price */
    const struct run_launch *launch; /* or NULL */
    const char *removed_for;         /* a run_node_removal's reason, or NULL */
    uint32_t earlier;                /* the index of the same node's previous lifetime, or NONE */
};

/* A pool's size and cost from `time` until the pool's next entry, or the end of the run. */
struct pool_cost {
    usec time;
    sym pool; /* a symbol in node_costs.names */
    int64_t nodes;
    double per_hour;
};

struct node_costs {
    struct symbols names;          /* the pools' names, numbered from 1 */
    VEC(struct pool_cost) entries; /* by time */
    VEC(struct node_lifetime) lifetimes;
    struct map latest;        /* by node: the index of its last lifetime */
    bool priced;              /* prices were given */
    int64_t unpriced;         /* nodes that those prices do not cover */
    size_t nodes;             /* distinct nodes, from the trace or added by the run */
    int64_t recorded_actions; /* changes by the recording's autoscaler, which the run followed */
};

struct run_component {
    const struct declaration *declaration;
    void *state;
};

struct run {
    /* NULL in a run that was read back from a results file, which has only the pods' names. */
    const struct trace *trace;
    const struct catalog *catalog; /* the trace's catalog, plus whatever the run has added */
    struct catalog overlay;        /* use this only through run_edit_catalog */
    bool recorded;
    bool scales_nodes; /* an autoscaler adds and removes nodes */
    uint64_t seed;
    struct settings settings;
    usec now, end;
    bool settled; /* at the end nothing more could happen, so a pod that still waits does so for good */
    int64_t pods_held_at_end; /* pods that do not exist yet, because they or their jobs await admission */
    VEC(struct run_pod) pods;
    VEC(struct run_wait) waits;
    VEC(struct run_stretch) stretches;
    /* Only questions about a span of time need to know when each cause applied. */
    bool keeps_wait_periods;
    VEC(struct run_wait_period) wait_periods;
    VEC(struct run_job) jobs;
    struct run_gang *gangs;
    VEC(struct run_gang_wait) gang_waits;
    VEC(struct run_queue_head) queue_heads;
    VEC(struct run_obstacle) obstacles;
    VEC(const struct object *) addable_nodes; /* one of each kind of node that an autoscaler may add */
    VEC(struct run_refused_pods) refused_pods;
    VEC(struct run_readiness) readiness_changes;
    VEC(struct run_scaling) scalings; /* of services, not of jobs */
    VEC(struct run_entitlement) entitlements;
    VEC(struct run_change) changes;
    VEC(struct run_refusal) refusals;
    VEC(struct run_cordon) cordons;
    VEC(struct run_launch) launches;
    VEC(struct run_node_removal) node_removals;

    /* By node: the name of its group, or empty.  Filled only if a component has its own grouping of nodes. */
    VEC(sym) node_groups;
    struct arena arena; /* holds the pods' extras, and the node versions that the run created */
    struct node_costs node_costs;
    VEC(struct run_component) components;
    int64_t zero_score_cycles;
    int64_t conflicts;  /* pods that the kubelet rejected, because their scheduler's view was out of date */
    struct notes notes; /* the run's own notes; the trace has more */
    bool failed;        /* see run_fail */
    struct error failure;
};

struct run *run_create(const struct trace *trace, const struct settings *settings);
void run_destroy(struct run *run); /* accepts NULL */

/* The run's own catalog, in which a controller may decode new nodes, objects and shapes during a replay.  The
 * first call copies the indices of the trace's catalog.  Pass a new object to engine_put_object. */
struct catalog *run_edit_catalog(struct run *run);

/* The engine calls these before and after a replay.  In between, `catalog` keeps the same address, whether or
 * not the run adds to it. */
void run_open_catalog(struct run *run);
void run_close_catalog(struct run *run);

/* The state that a component collects in this run.  The first call allocates it: `run_state_size` zeroed
 * bytes that last as long as the run. */
void *run_state(struct run *run, const struct declaration *component);

/* Like run_state, but return NULL if the state has not been allocated. */
const void *run_find_state(const struct run *run, const struct declaration *component);

/* Report an error that ends the run.  Only the first message is kept.  This function returns, so the caller
 * must carry on safely until the engine stops after the current event.  policy_run then returns the message
 * instead of the run, so nothing is stored. */
PRINTF_LIKE(2) void run_fail(struct run *run, const char *format, ...);

/* Add a newly created pod, and return its id. */
uint32_t run_add_pod(struct run *run, sym namespace, sym name, uint32_t serial, usec created);

/* The pod's own extras, which the first call allocates.  Do not call this to store what they already say. */
struct run_pod_extras *run_edit_extras(struct run *run, struct run_pod *pod);

/* Add to the pod's `idle`, unless `duration` is not above 0. */
void run_add_idle(struct run *run, struct run_pod *pod, usec duration);

/* A hash of the pod's name, and so the same in every run, for seeded draws. */
uint64_t run_pod_identity(const struct run *run, const struct run_pod *pod);

/* The pod's name.  The result may point into `room`. */
const char *run_pod_name(const struct run *run, const struct run_pod *pod, struct full_name *room);

static inline const char *run_eviction_cause(const struct run_pod *pod)
{
    return pod->extras->eviction_cause ? pod->extras->eviction_cause : removal_name(pod->removal);
}

/* When a pod's wait ends: at its binding, or otherwise when the pod or the run ends. */
static inline usec run_wait_end(const struct run *run, const struct run_pod *pod)
{
    return pod->scheduled != NEVER ? pod->scheduled : MIN(pod->ended, run->end);
}

/* How long the pod waited for a cause before QUEUE_CAUSES. */
static inline usec run_queue_wait(const struct run_pod *pod, enum cause cause)
{
    return (usec)pod->extras->high_waits[cause] << 32 | pod->low_waits[cause];
}

/* Add to that wait.  Unlike run_charge, this leaves `accounted_to` alone. */
static inline void run_add_queue_wait(struct run *run, struct run_pod *pod, enum cause cause, usec duration)
{
    usec sum = pod->low_waits[cause] + duration;
    pod->low_waits[cause] = (uint32_t)sum;
    if (sum >> 32)
        run_edit_extras(run, pod)->high_waits[cause] += (uint32_t)(sum >> 32);
}

/* Only for a run that keeps its wait periods. */
void run_add_wait_period(struct run *run, struct run_wait_period period);

/* Only run_charge calls this. */
void run_charge_wait(struct run *run, struct run_pod *pod, struct reason reason, usec duration);

/* Give `reason` to the part of the pod's wait, up to `until`, that has no cause yet. */
static inline void run_charge(struct run *run, uint32_t id, struct reason reason, usec until)
{
    struct run_pod *pod = &run->pods.at[id];
    usec duration = MIN(until, run_wait_end(run, pod)) - pod->accounted_to;
    if (duration <= 0)
        return;
    if (run->keeps_wait_periods && !cause_claims_room(reason.cause)) /* share_free_room divides the others */
        run_add_wait_period(
            run, (struct run_wait_period){ id, reason, pod->accounted_to, pod->accounted_to + duration });
    pod->accounted_to += duration;
    if (reason.cause < QUEUE_CAUSES)
        run_add_queue_wait(run, pod, reason.cause, duration);
    else
        run_charge_wait(run, pod, reason, duration);
}

/* The pod's entry in `waits` for this cause and detail.  If it has none, one is added with no duration. */
struct run_wait *run_wait_for(struct run *run, struct run_pod *pod, struct reason reason, usec began);

/* Add a period to the gang's waits, which has no duration and no message yet.  Return its index. */
uint32_t run_add_gang_wait(struct run *run, uint32_t gang, struct reason reason, usec began);

/* Repeating the same head is cheap. */
void run_set_queue_head(struct run *run, const char *queue, uint32_t gang);

/* A text that lasts as long as the run. */
PRINTF_LIKE(2) const char *run_format(struct run *run, const char *format, ...);

/* Build `jobs` from the pods, once the run has ended.  `unfinished` is indexed by workload, and marks those
 * whose controller still has pods to create.  It may be NULL. */
void run_add_jobs(struct run *run, const bool *unfinished);

const char *cause_name(enum cause cause);

static inline struct reason because(enum cause cause)
{
    return (struct reason){ cause, NULL, NEVER };
}

#endif
