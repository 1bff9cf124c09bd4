/* preempt.c - the preempt action: for a starving job, evict tasks of other jobs in its queue, then its own
 *
 * The preemptor is only pipelined.  The allocate action binds it in a later session, unless a job that sorts
 * earlier takes the room first. */
#include "policy/volcano/actions/actions.h"

static void list_candidates(struct session *session, uint32_t task, uint32_t node, bool own_job)
{
    const struct job_info *job = job_of(session, task);
    session->candidates.len = 0;
    EACH (id, session->view->pods_on_node[node]) {
        const struct volcano_task *other = &session->tasks.at[*id];
        if ((other->state == TASK_BOUND || other->state == TASK_RUNNING) && other->preemptable &&
            (other->job == job->id) == own_job && session->jobs[other->job]->queue == job->queue &&
            (!task_is_best_effort(session, task) || task_is_best_effort(session, *id)))
            vec_push(session->candidates, *id);
    }
}

static bool fits_now(const struct session *session, uint32_t task, uint32_t node)
{
    struct overrun overrun;
    return ask_allocatable(session, task, &overrun) &&
           fits_without_victims(session, task, node, session->victims.len);
}

/* As in Volcano, evictions stay in the statement even if they did not bring the queue within its limit. */
static bool preempt_on(struct session *session, uint32_t task, uint32_t node, bool own_job)
{
    list_candidates(session, task, node, own_job);
    ask_victims(session, ASK_PREEMPTABLE, task);
    if (!fits_without_victims(session, task, node, 0))
        return false;
    for (size_t i = 0; i < session->victims.len && !fits_now(session, task, node); i++)
        statement_evict(session, session->victims.at[i], task, STEP_PREEMPT);
    if (!fits_now(session, task, node))
        return false;
    statement_pipeline(session, task, node);
    return true;
}

static bool preempt_for(struct session *session, uint32_t task, bool own_job)
{
    if (task_shape(session, task)->never_preempts)
        return false;
    list_nodes_for_eviction(session, task, true);
    EACH (node, session->nodes)
        if (preempt_on(session, task, *node, own_job))
            return true;
    return false;
}

static bool are_alike(const struct session *session, uint32_t a, uint32_t b)
{
    return task_shape(session, a) == task_shape(session, b) &&
           session->view->pods.at[a].only_node == session->view->pods.at[b].only_node;
}

static void preempt_other_jobs(struct session *session, struct job_info *job)
{
    size_t steps = session->steps.len;
    uint32_t last_failed = NONE; /* the previous task, if trying it changed nothing */
    if (equivalent_jobs_find_failure(session, job))
        return;
    statement_begin(session);
    for (uint32_t task;
         ask_starving(session, job) && (task = turns_peek_task(session, job, TASKS_ALL)) != NONE;
         job->next++) {
        uint64_t revision = session->revision;
        if (!session->reuses_failures || last_failed == NONE || !are_alike(session, task, last_failed))
            preempt_for(session, task, false);
        last_failed = session->revision == revision ? task : NONE;
    }
    if (ask_pipelined(session, job))
        statement_commit(session);
    else
        statement_discard(session);
    if (session->steps.len == steps)
        equivalent_jobs_note_failure(session, job);
}

static void preempt_own_tasks(struct session *session, struct job_info *job)
{
    size_t steps = session->steps.len;
    bool going = true;
    if (equivalent_jobs_find_failure(session, job))
        return;
    job->next = 0;
    for (uint32_t task; going && (task = turns_peek_task(session, job, TASKS_ALL)) != NONE; job->next++) {
        statement_begin(session);
        going = preempt_for(session, task, true);
        statement_commit(session);
    }
    if (session->steps.len == steps)
        equivalent_jobs_note_failure(session, job);
}

static void run_preempt(struct session *session)
{
    turns_begin(session, ask_starving);
    EACH (queue, session->turn_order)
        EACH (id, session->queues[*queue].action_jobs)
            preempt_other_jobs(session, session->jobs[*id]);
    map_reset(&session->equivalent_jobs);
    EACH (queue, session->turn_order)
        EACH (id, session->queues[*queue].action_jobs)
            preempt_own_tasks(session, session->jobs[*id]);
}

const struct volcano_action volcano_preempt_action = { .name = "preempt", .run = run_preempt };
