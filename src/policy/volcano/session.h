/* session.h - Volcano's jobs, tasks and queues, and the state of the current session
 *
 * Volcano copies its whole cache for every session. podsim instead keeps one state up to date (cache.h).  A
 * session changes that state in steps (statement.h), and closing the session undoes the steps that sent no
 * request.
 *
 * A job's id is the index of its gang, and a task's id is the id of its pod.  Arrays of amounts are indexed
 * by resource. */
#ifndef POLICY_VOLCANO_SESSION_H
#define POLICY_VOLCANO_SESSION_H

#include "base/bucket.h"
#include "engine/gangs.h"
#include "policy/kube/framework/framework.h"
#include "policy/volcano/network.h"
#include "policy/volcano/room.h"
#include "policy/volcano/setup.h"

enum task_state {
    TASK_ABSENT, /* the pod has ended, or belongs to another scheduler */
    TASK_PENDING,
    TASK_PIPELINED,
    TASK_ALLOCATED, /* has a node in a statement, or its binding is on the way */
    TASK_BOUND,
    TASK_RUNNING,
    TASK_RELEASING,
    TASK_STATES
};

struct volcano_task {
    enum task_state state;
    uint32_t job, role;
    uint32_t subgroup; /* in its job's `subgroups`, or NONE if the job has none */
    int32_t priority;
    int32_t index; /* the number at the end of its name, or -1 */
    bool preemptable;
    bool listed; /* in its job's `pending` */
    const struct requests *requests;
    /* The last node where evictions were tried for the task, even in vain, or NONE.  `nominated` is the pod's
     * nominatedNodeName, which takes the value of `nomination` when a session closes. */
    uint32_t nomination, nominated;
    uint32_t examined_in; /* for a nominated task: the last session in which an action looked for its node */

    struct reason reason;     /* why it has waited since its wait was last accounted for */
    struct reason own_reason; /* a reason that differs from its job's */
    uint32_t own_reason_in;   /* the session in which `own_reason` holds */
    uint32_t sessions_before; /* the value of `eventful_sessions` when the pod was created */
    /* The times of its binding: when the session began, when its statement began, when the statement was
     * committed, and when the request was sent. */
    usec decided, turn, committed, sent;
};

/* The number of tasks in each state, for a job or for one of its roles. */
struct task_counts {
    int32_t in[TASK_STATES];
    int32_t best_effort; /* pending tasks that request nothing */
    int32_t succeeded, failed;
};

struct volcano_role {
    sym name;
    int32_t minimum;
    struct task_counts counts;
    uint32_t failed_in; /* the last session in which one of its tasks found no node */
};

/* Tasks of one job that are placed together, in one HyperNode: see subgroups.h. */
struct subgroup {
    const struct subgroup_policy *policy; /* NULL for the tasks that no policy selects */
    const struct job_info *job;
    uint64_t key;   /* tells apart the subgroups of one policy */
    int64_t number; /* its partition, or the number in its first label */
    int32_t minimum, priority;
    struct network_request network;
    struct task_counts counts;
    index_vec tasks; /* those that have not ended, in task order */
};

enum group_phase { GROUP_PENDING, GROUP_INQUEUE, GROUP_RUNNING, GROUP_UNKNOWN, GROUP_COMPLETED };

/* Why a job waits, as found in session number `session`: see wait_reasons.h. */
struct job_wait_reason {
    uint32_t session;
    struct reason reason;
    int32_t schedulable; /* tasks that found a node, but had to give it back */
    uint32_t fit_error;  /* the position in `pending` of the task that found no node, or NONE */
    bool has_message;
    struct text cause, refusal; /* podsim's message, with amounts; Volcano's message about that task */
};

struct job_info {
    const struct gang *gang;
    struct volcano_queue *queue;
    uint32_t id, creation_rank;
    int32_t minimum, priority;
    enum group_phase phase;
    bool offered; /* the engine has announced the gang through `admit_gang` */
    bool held;    /* its pods are not created until it is enqueued */
    bool present; /* its PodGroup exists */
    bool changed; /* it is in the session's `changed` */
    bool in_awaiting_enqueue, in_awaiting_nodes;
    bool has_min_resources;
    bool checks_role_minimums; /* the roles' minimums add up to at most the job's */

    struct task_counts counts;
    struct volcano_role *roles;
    uint32_t role_count;
    VEC(struct subgroup) subgroups; /* empty unless the job has a network topology or a subgroup policy */
    uint32_t nominated_in;          /* the last session that changed the `nomination` of one of its tasks */
    uint32_t slot;                  /* in the session's `present` */
    uint32_t enqueued_in;           /* the last session that enqueued it */

    double *min_resources;
    double *allocated;                   /* the requests of its tasks that have a node or are pipelined */
    double *requested;                   /* `allocated` plus the requests of its pending tasks */
    double *ungated_min_resources;       /* min_resources minus the requests of its gated tasks */
    double *inqueue, *claimed, *elastic; /* what it adds to its queue's sums of the same names */

    index_vec pending;        /* the tasks that were pending when the session opened, in task order */
    size_t next;              /* the current action's position in `pending` */
    uint64_t equivalence_key; /* see equivalent_jobs.h */

    struct job_wait_reason wait_reason;
    struct reason reported; /* last given to the engine; its cause is CAUSES if none holds */
    struct reason charged;  /* of every pending task, unless `task_reasons_differ` */
    bool task_reasons_differ;
    const struct job_info *blocker; /* the enqueued job that `reported` names, or NULL */
    struct amount oversized;        /* a member's need that exceeds every node; its value is 0 if none does */
    uint64_t sized_at;              /* the view's nodes_revision when `oversized` was found, plus 1 */
};

/* What enqueued jobs that cannot start count for, in one resource: see blockers.h. */
struct stalled_amount {
    double amount;
    const struct job_info *largest;
};

struct volcano_queue {
    const struct queue_spec *spec;
    struct volcano_queue *parent; /* NULL unless queues are nested */
    uint32_t id;
    int32_t jobs;                       /* how many of its jobs are present */
    const struct volcano_queue *closed; /* itself or an ancestor, if that queue is not open; or NULL */

    /* Sums over the jobs of this queue and of the queues below it. */
    double *allocated, *requested, *elastic;
    double *inqueue; /* the minResources that enqueued jobs have yet to get */
    double *claimed; /* the same, but a job counts in full until its PodGroup is Running */
    struct stalled_amount *stalled;

    index_vec awaiting_enqueue; /* jobs that are not enqueued yet */
    index_vec awaiting_nodes;   /* enqueued jobs that have pending tasks */
    bool has_stale_entries;     /* one of those lists holds a job that no longer belongs there */

    /* The jobs that the current action will serve: see actions/turns.c. */
    index_vec action_jobs, requeued;
    size_t next;
};

enum step_kind { STEP_ALLOCATE, STEP_PIPELINE, STEP_PREEMPT, STEP_RECLAIM };

struct volcano_step {
    enum step_kind kind;
    uint32_t task, node;
    uint32_t evictor;
    enum task_state before;
    struct choice choice;
    bool committed;
};

typedef VEC(const struct volcano_call *) volcano_calls;

struct session {
    const struct volcano *volcano;
    struct engine *engine;
    struct run *run;
    bool reference;
    bool reuses_failures; /* a failure of one task or job also holds for identical ones */
    usec outage_from, outage_to;
    struct arena arena;
    size_t resources;

    struct cluster *view;
    struct room room;
    struct network network;
    struct kube_config *profiles; /* this run's own copy */
    struct framework *framework;
    uint32_t scan_start;

    VEC(struct volcano_task) tasks;
    struct job_info **jobs; /* by gang; NULL until the job is first used */
    struct volcano_queue *queues;
    size_t queue_count;
    index_vec present, changed; /* job ids */
    index_vec nominees;         /* the tasks whose `nomination` has changed in this session */

    VEC(struct volcano_call) calls;
    volcano_calls asked[VOLCANO_FUNCTIONS];

    /* The current session. */
    uint32_t number;            /* from 1 */
    uint32_t eventful_sessions; /* how many sessions began after a change or a deadline */
    usec now;                   /* when the session began */
    usec clock;                 /* `now` plus the time that the session's decisions have taken */
    struct bucket bucket;
    bool acted; /* the session changed something, so the next one may act too */
    bool gave_wait_reason;
    VEC(struct volcano_step) steps;
    size_t statement; /* the index of the open statement's first step */
    uint32_t statement_scan_start;
    size_t evicted;    /* victims so far */
    uint64_t revision; /* rises with every step, undone step and session */
    struct map equivalent_jobs;
    index_vec turn_order, nodes, candidates, victims, answer; /* scratch for the actions */
    double *wanted;                                           /* scratch: an amount for each resource */
    VEC(double) scores;                                       /* scratch: by feasible node */
    struct text message;

    /* For blockers.c. */
    struct stalled_amount *stalled;
    double *unclaimed;    /* the free room that neither an enqueued job nor a refused one could take */
    uint32_t stalled_in;  /* the session in which those two were summed */
    double *largest_node; /* the most that any node has, or that an autoscaler may add */
    uint64_t sized_at;    /* the view's nodes_revision when that was found, plus 1 */
};

void session_init(struct session *session, const struct volcano *volcano, struct engine *engine,
                  bool reference);
void session_release(struct session *session);

/* Free the lists and texts of a job. */
void job_info_release(struct job_info *job);

/* Set the session's `wanted` to the sum of the tasks' requests. */
void session_want(struct session *session, const uint32_t *tasks, size_t count);

/* Whether some job waits to be enqueued or has a pending task.  Jobs that have changed since the last session
 * count too. */
bool session_has_waiting_jobs(const struct session *session);

/* The next time at which a session could decide differently even if nothing else happens, or NEVER. */
usec session_next_deadline(const struct session *session);

#define EACH_RESOURCE(resource, session)                                                                     \
    for (uint32_t resource = 0; (resource) < (session)->resources; (resource)++)

/* NOLINTBEGIN(bugprone-macro-parentheses): `queue` is being declared */
#define EACH_QUEUE(queue, session)                                                                           \
    for (struct volcano_queue *queue = (session)->queues;                                                    \
         (queue) < (session)->queues + (session)->queue_count; (queue)++)
/* NOLINTEND(bugprone-macro-parentheses) */

static inline double *session_amounts(struct session *session)
{
    return ARENA_NEW(&session->arena, double, session->resources);
}

static inline struct job_info *job_of(const struct session *session, uint32_t task)
{
    return session->jobs[session->tasks.at[task].job];
}

static inline const struct shape *task_shape(const struct session *session, uint32_t task)
{
    return cluster_pod(session->view, task)->shape;
}

static inline amounts task_needs(const struct session *session, uint32_t task)
{
    return session->tasks.at[task].requests->needs;
}

static inline void add_needs(double *sums, amounts needs, int sign)
{
    EACH (need, needs)
        sums[need->resource] += (double)(sign * need->value);
}

/* Whether the task requests no resource.  Such a task needs only one of the node's pod slots. */
static inline bool task_is_best_effort(const struct session *session, uint32_t task)
{
    return task_needs(session, task).len == 1;
}

static inline int32_t count_holding(const struct task_counts *counts)
{
    return counts->in[TASK_ALLOCATED] + counts->in[TASK_BOUND] + counts->in[TASK_RUNNING];
}

static inline int32_t count_ready(const struct task_counts *counts)
{
    return count_holding(counts) + counts->succeeded;
}

/* A pending task that requests nothing counts as having a node. */
static inline int32_t count_placed(const struct task_counts *counts)
{
    return count_ready(counts) + counts->best_effort;
}

static inline int32_t count_live(const struct task_counts *counts)
{
    return count_holding(counts) + counts->in[TASK_PENDING] + counts->in[TASK_PIPELINED] +
           counts->in[TASK_RELEASING];
}

static inline int32_t count_all(const struct task_counts *counts)
{
    return count_live(counts) + counts->succeeded + counts->failed;
}

/* Whether at least the job's minimum of tasks have nodes or have succeeded. */
static inline bool job_has_minimum(const struct job_info *job)
{
    return count_placed(&job->counts) >= job->minimum;
}

#endif
