/* allocate.c - the allocate action: give nodes to the tasks that request resources
 *
 * Jobs take turns, and each turn is one statement.  A turn lasts until the job is ready, so a gang gets its
 * minimum in one turn, and then one more task in each later turn.  A job that does not fit reserves
 * nothing. */
#include "policy/volcano/actions/actions.h"

static bool has_requests_pending(const struct session *session, const struct job_info *job)
{
    (void)session;
    return job->counts.in[TASK_PENDING] > job->counts.best_effort;
}

static bool has_failed(const struct session *session, const struct volcano_role *role)
{
    return role->failed_in == session->number;
}

/* Whether the job can still reach its minimum after one of its tasks has found no node. */
static bool can_still_succeed(const struct session *session, const struct job_info *job)
{
    int32_t possible = count_ready(&job->counts);
    bool failed_have_enough = true;
    for (const struct volcano_role *role = job->roles; role < job->roles + job->role_count; role++) {
        if (has_failed(session, role))
            failed_have_enough &= count_ready(&role->counts) + role->counts.best_effort >= role->minimum;
        else
            possible += role->counts.in[TASK_PENDING];
    }
    return job->minimum < count_all(&job->counts) &&
           (job->checks_role_minimums ? failed_have_enough : possible >= job->minimum);
}

/* The last task that found no node.  Other tasks of the same shape would fail too, until the session
 * changes. */
struct last_fit_error {
    const struct shape *shape;
    uint64_t revision;
    struct reason reason;
};

static bool find_node(struct session *session, uint32_t task, struct last_fit_error *last)
{
    const struct pod *pod = cluster_pod(session->view, task);
    if (session->reuses_failures && pod->only_node == NONE && session->tasks.at[task].nominated == NONE &&
        pod->shape == last->shape && session->revision == last->revision)
        return false;
    struct placing placing = anywhere(session, PLACE_NOW_OR_LATER);
    const struct job_info *job = job_of(session, task);
    if (job->subgroups.len)
        placing.near = subgroup_hyper_node(session, job->subgroups.at);
    if (place_task(session, task, placing, &last->reason))
        return true;
    last->shape = pod->only_node == NONE ? pod->shape : NULL;
    last->revision = session->revision;
    return false;
}

static void try_tasks(struct session *session, struct job_info *job)
{
    struct last_fit_error last = { 0 };
    for (uint32_t task; (task = turns_peek_task(session, job, TASKS_WITH_REQUESTS)) != NONE;) {
        size_t position = job->next++;
        struct volcano_role *role = &job->roles[session->tasks.at[task].role];
        struct overrun overrun;
        if (!ask_allocatable(session, task, &overrun)) {
            wait_reason_over_limit(session, job, position, &overrun);
        } else if (role->name && has_failed(session, role)) {
            continue;
        } else if (!find_node(session, task, &last)) {
            role->failed_in = session->number;
            wait_reason_no_node(session, job, position, last.reason);
            if (!can_still_succeed(session, job))
                return;
        } else if (ask_ready(session, job) && turns_peek_task(session, job, TASKS_WITH_REQUESTS) != NONE) {
            turns_requeue_job(session, job);
            return;
        }
    }
}

/* Returns false if the turn changed nothing. */
static bool take_turn(struct session *session, struct job_info *job)
{
    const struct job_info *equivalent = equivalent_jobs_find_failure(session, job);
    size_t steps = session->steps.len;
    if (equivalent && wait_reason_copy(session, job, equivalent))
        return false;
    statement_begin(session);
    if (is_placed_by_subgroups(session, job))
        allocate_subgroups(session, job);
    else
        try_tasks(session, job);
    if (ask_ready(session, job))
        statement_commit(session);
    else if (ask_pipelined(session, job))
        statement_keep(session);
    else
        statement_discard(session);
    if (session->steps.len == steps)
        equivalent_jobs_note_failure(session, job);
    return session->steps.len > steps;
}

static void explain_overused_queue(struct session *session, struct volcano_queue *queue)
{
    for (struct job_info *job; (job = turns_take_job(session, queue));) {
        uint32_t task = turns_peek_task(session, job, TASKS_WITH_REQUESTS);
        struct overrun overrun;
        if (task != NONE && !ask_allocatable(session, task, &overrun))
            wait_reason_over_limit(session, job, job->next, &overrun);
        else if (task != NONE)
            wait_reason_plain(session, job,
                              (struct reason){ CAUSE_QUOTA,
                                               catalog_text(session->view->catalog, queue->spec->name),
                                               NEVER },
                              "its queue already has its deserved share of every resource");
    }
}

/* Serve the queue's jobs until a turn changes something, because only a change can reorder the queues.
 * Returns false if the queue has no job left. */
static bool serve(struct session *session, struct volcano_queue *queue)
{
    if (ask_overused(session, queue))
        explain_overused_queue(session, queue);
    for (struct job_info *job; (job = turns_take_job(session, queue));)
        if (take_turn(session, job))
            return true;
    return false;
}

static void run_allocate(struct session *session)
{
    turns_begin(session, has_requests_pending);
    for (struct volcano_queue *queue; (queue = turns_first_queue(session));)
        if (!serve(session, queue))
            turns_drop_first_queue(session);
}

const struct volcano_action volcano_allocate_action = { .name = "allocate", .run = run_allocate };
