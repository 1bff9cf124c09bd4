/* evicting.c - what the actions that evict share
 *
 * The task that evicts is only pipelined.  The allocate action binds it in a later session, unless a job that
 * sorts earlier takes the room first. */
#include "policy/volcano/actions/actions.h"

/* Whether the task would fit in the node's future idle room if the session's `victims`, from index `first`
 * on, were gone too. */
static bool fits_without_victims(const struct session *session, uint32_t task, uint32_t node, size_t first)
{
    EACH (need, task_needs(session, task)) {
        int64_t room = room_future_idle(&session->room, session->view, need->resource, node);
        for (size_t i = first; i < session->victims.len && room < need->value; i++)
            room += amount_of(task_needs(session, session->victims.at[i]), need->resource);
        if (room < need->value)
            return false;
    }
    return true;
}

static bool fits_now(const struct session *session, uint32_t task, uint32_t node, enum step_kind kind)
{
    struct overrun overrun;
    return (kind == STEP_RECLAIM || ask_allocatable(session, task, &overrun)) &&
           fits_without_victims(session, task, node, session->victims.len);
}

bool evict_until_it_fits(struct session *session, uint32_t task, uint32_t node, enum step_kind kind)
{
    struct statement_mark mark = statement_mark(session);
    if (!fits_without_victims(session, task, node, 0))
        return false;
    for (size_t i = 0; i < session->victims.len && !fits_now(session, task, node, kind); i++)
        statement_evict(session, session->victims.at[i], task, kind);
    if (!fits_now(session, task, node, kind)) {
        statement_undo_to(session, mark);
        return false;
    }
    if (session->steps.len > mark.steps)
        statement_nominate(session, task, node);
    statement_pipeline(session, task, node);
    return true;
}

void evict_for_job(struct session *session, struct job_info *job, eviction_attempt *attempt)
{
    size_t steps = session->steps.len;
    if (equivalent_jobs_find_failure(session, job))
        return;
    statement_begin(session);
    attempt(session, job);
    if (ask_pipelined(session, job))
        statement_commit(session);
    else
        statement_discard(session);
    if (session->steps.len == steps)
        equivalent_jobs_note_failure(session, job);
}

void evict_for_starving_jobs(struct session *session, enum step_kind kind, eviction_attempt *attempt)
{
    turns_begin(session, ask_starving);
    for (struct volcano_queue *queue; (queue = turns_first_queue(session)); turns_drop_first_queue(session))
        if (kind == STEP_PREEMPT || !ask_overused(session, queue))
            EACH (id, queue->action_jobs)
                evict_for_job(session, session->jobs[*id], attempt);
}

static bool are_alike(const struct session *session, uint32_t a, uint32_t b)
{
    return task_shape(session, a) == task_shape(session, b) &&
           cluster_pod(session->view, a)->only_node == cluster_pod(session->view, b)->only_node &&
           session->tasks.at[a].nominated == NONE && session->tasks.at[b].nominated == NONE;
}

void evict_for_each_task(struct session *session, struct job_info *job,
                         void (*evict)(struct session *session, uint32_t task))
{
    uint32_t last_failed = NONE; /* the previous task, if trying it changed nothing */
    for (uint32_t task;
         ask_starving(session, job) && (task = turns_peek_task(session, job, TASKS_ALL)) != NONE;
         job->next++) {
        size_t steps = session->steps.len;
        if (!session->reuses_failures || last_failed == NONE || !are_alike(session, task, last_failed))
            evict(session, task);
        last_failed = session->steps.len == steps ? task : NONE;
    }
}
