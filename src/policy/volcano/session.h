/* session.h - what Volcano knows of jobs, tasks and queues, and one session over it
 *
 * Upstream copies its whole cache for every session.  Here one state is kept up to date (cache.c), a session
 * changes it by steps (statement.h), and closing the session undoes those that sent nothing.  A job has the
 * index of its gang, and a task the id of its pod.  Arrays of amounts are by resource. */
#ifndef POLICY_VOLCANO_SESSION_H
#define POLICY_VOLCANO_SESSION_H

#include "base/bucket.h"
#include "engine/gangs.h"
#include "policy/kube/framework/framework.h"
#include "policy/volcano/room.h"
#include "policy/volcano/setup.h"

enum task_state {
    TASK_ABSENT, /* it has ended, or is another scheduler's */
    TASK_PENDING,
    TASK_PIPELINED,
    TASK_ALLOCATED, /* in a statement, or on its way to its binding */
    TASK_BOUND,
    TASK_RUNNING,
    TASK_RELEASING,
    TASK_STATES
};

struct volcano_task {
    enum task_state state;
    uint32_t job, role;
    int32_t priority;
    int32_t index; /* the number at the end of its name, or -1 */
    bool preemptable, listed;
    const struct requests *requests;

    struct reason reason;     /* for its wait, since the last charge */
    struct reason own_reason; /* where that differs from its job's ... */
    uint32_t own_reason_in;   /* ... in this session */
    uint32_t sessions_before; /* that were held before it came */
    /* Of its binding: when the session began, its statement began and ended, and its request left. */
    usec decided, turn, committed, sent;
};

/* How many of a job's tasks, or of one role's, there are. */
struct task_counts {
    int32_t in[TASK_STATES];
    int32_t best_effort; /* of the pending */
    int32_t succeeded, failed;
};

struct volcano_role {
    sym name;
    int32_t minimum;
    struct task_counts counts;
    uint32_t failed_in; /* the last session in which one of its tasks found no node */
};

enum group_phase { GROUP_PENDING, GROUP_INQUEUE, GROUP_RUNNING, GROUP_UNKNOWN, GROUP_COMPLETED };

/* Why a job waits, as the session in hand found: see verdicts.h. */
struct job_wait_reason {
    uint32_t session;
    struct reason reason;
    int32_t schedulable; /* tasks that found a node, and gave it back */
    uint32_t fit_error;  /* the position in `pending` of the task that found none, or NONE */
    bool has_message;
    struct text cause, refusal; /* ours, with amounts; and Volcano's about that task */
};

struct job_info {
    const struct gang *gang;
    struct volcano_queue *queue;
    uint32_t id, creation_rank;
    int32_t minimum, priority;
    enum group_phase phase;
    bool offered, held;
    bool present; /* its PodGroup exists */
    bool changed; /* it is in the session's list of such jobs */
    bool in_awaiting_enqueue, in_awaiting_nodes;
    bool has_min_resources;
    bool checks_role_minimums; /* their minimums do not add up to more than its own */

    struct task_counts counts;
    struct volcano_role *roles;
    uint32_t role_count;
    uint32_t slot;        /* in the session's `present` */
    uint32_t enqueued_in; /* the session that last let it in */

    double *min_resources;
    double *allocated;             /* by its holding and pipelined tasks */
    double *requested;             /* by those and the pending */
    double *ungated_min_resources; /* min_resources, less what its gated tasks ask for */
    double *inqueue, *elastic;     /* its parts of its queue's */

    index_vec pending;        /* in task order, as the session opened */
    size_t next;              /* how far the action in hand has come through those */
    uint64_t equivalence_key; /* see twins.h */

    struct job_wait_reason wait_reason;
    struct reason reported; /* to the engine; its cause is CAUSES while no verdict stands */
    struct reason charged;  /* to each of its pending tasks, unless `mixed` */
    bool task_reasons_differ;
};

struct volcano_queue {
    const struct queue_spec *spec;
    struct volcano_queue *parent; /* NULL unless queues are nested */
    uint32_t id;
    int32_t jobs; /* that are present */

    /* Sums over its jobs, and its children's. */
    double *allocated, *requested, *inqueue, *elastic;

    index_vec awaiting_enqueue; /* jobs that are not enqueued yet */
    index_vec awaiting_nodes;   /* the others, if they have pending tasks */
    bool has_stale_entries;     /* a list holds a job that no longer belongs there */

    /* For the action in hand: see actions/turns.c. */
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
    bool reuses_failures; /* what one task or job meets, one like it would */
    usec outage_from, outage_to;
    struct arena arena;
    size_t resources;

    struct cluster *view;
    struct room room;
    struct kube_config *profiles; /* this run's own copy */
    struct framework *framework;
    uint32_t scan_start;

    VEC(struct volcano_task) tasks;
    struct job_info **jobs; /* NULL until one is first met */
    struct volcano_queue *queues;
    size_t queue_count;
    index_vec present, changed; /* jobs */

    VEC(struct volcano_call) calls;
    volcano_calls asked[VOLCANO_FUNCTIONS];

    /* The session in hand. */
    uint32_t number;            /* from 1 */
    uint32_t eventful_sessions; /* sessions so far that began with something changed */
    usec now;                   /* its start */
    usec clock;                 /* how far its decisions have taken it */
    struct bucket bucket;
    bool acted; /* so the next session may act too, though nothing else happens */
    bool gave_wait_reason;
    VEC(struct volcano_step) steps;
    size_t statement; /* the first step of the one that is open */
    uint32_t statement_scan_start;
    size_t evicted;    /* victims so far */
    uint64_t revision; /* counts the steps, their undoing, and the sessions */
    struct map equivalent_jobs;
    index_vec turn_order, nodes, candidates, victims, answer; /* for the actions' own use */
    struct text message;
};

void session_init(struct session *session, const struct volcano *volcano, struct engine *engine,
                  bool reference);
void session_release(struct session *session);

/* Free the lists and texts of a job.  `job` may be NULL. */
void job_info_release(struct job_info *job);

/* Whether some job is not enqueued or has a pending task, or may have come to. */
bool session_has_waiting_jobs(const struct session *session);

/* The next instant at which time alone could change what a session does, or NEVER. */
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
    return session->view->pods.at[task].shape;
}

static inline amounts task_needs(const struct session *session, uint32_t task)
{
    return session->tasks.at[task].requests->needs;
}

/* It asks for nothing but a pod's slot. */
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

static inline int32_t count_live(const struct task_counts *counts)
{
    return count_holding(counts) + counts->in[TASK_PENDING] + counts->in[TASK_PIPELINED] +
           counts->in[TASK_RELEASING];
}

static inline int32_t count_all(const struct task_counts *counts)
{
    return count_live(counts) + counts->succeeded + counts->failed;
}

/* Whether its minimum has nodes; a pending task that asks for nothing is taken to have one. */
static inline bool job_has_minimum(const struct job_info *job)
{
    return count_ready(&job->counts) + job->counts.best_effort >= job->minimum;
}

#endif
