/* reclaim.c - the reclaim action: for a starving job, evict tasks of other queues
 *
 * In Volcano v1.11 these evictions are never undone, even if the rest of the gang then finds no room. */
#include "policy/volcano/actions/actions.h"

static void list_candidates(struct session *session, uint32_t task, uint32_t node)
{
    session->candidates.len = 0;
    EACH (id, session->view->pods_on_node[node]) {
        const struct volcano_task *other = &session->tasks.at[*id];
        if (other->state != TASK_RUNNING || !other->preemptable)
            continue;
        const struct volcano_queue *queue = session->jobs[other->job]->queue;
        if (queue != job_of(session, task)->queue && queue->spec->reclaimable)
            vec_push(session->candidates, *id);
    }
}

/* Whether the first `count` victims free all that the task requests.  As in Volcano, room that is already
 * idle does not count. */
static bool first_victims_cover(const struct session *session, uint32_t task, size_t count)
{
    EACH (need, task_needs(session, task)) {
        int64_t freed = 0;
        for (size_t i = 0; i < count; i++)
            freed += amount_of(task_needs(session, session->victims.at[i]), need->resource);
        if (freed < need->value)
            return false;
    }
    return true;
}

static bool reclaim_on(struct session *session, uint32_t task, uint32_t node)
{
    list_candidates(session, task, node);
    ask_victims(session, ASK_RECLAIMABLE, task);
    if (!fits_without_victims(session, task, node, 0))
        return false;
    for (size_t i = 0; i < session->victims.len; i++) {
        statement_evict(session, session->victims.at[i], task, STEP_RECLAIM);
        if (first_victims_cover(session, task, i + 1)) {
            statement_pipeline(session, task, node);
            return true;
        }
    }
    return false;
}

static bool another_queue_holds_room(const struct session *session, const struct volcano_queue *own)
{
    EACH_QUEUE (queue, session)
        if (queue != own && queue->jobs && queue->spec->reclaimable && queue->allocated[RESOURCE_PODS] > 0)
            return true;
    return false;
}

static bool reclaim_for(struct session *session, struct job_info *job, uint32_t task)
{
    size_t steps = session->steps.len;
    bool pipelined = false;
    if (equivalent_jobs_find_failure(session, job))
        return false;
    statement_begin(session);
    if (another_queue_holds_room(session, job->queue)) {
        list_nodes_for_eviction(session, task, false);
        for (size_t i = 0; i < session->nodes.len && !pipelined; i++)
            pipelined = reclaim_on(session, task, session->nodes.at[i]);
    }
    statement_commit(session);
    if (session->steps.len == steps)
        equivalent_jobs_note_failure(session, job);
    return pipelined;
}

/* Returns false if the queue gets no more turns.  As in Volcano, that happens as soon as the queue's first
 * job is no longer starving. */
static bool take_turn(struct session *session, struct volcano_queue *queue)
{
    struct job_info *job = ask_overused(session, queue) ? NULL : turns_take_job(session, queue);
    uint32_t task = job && ask_starving(session, job) ? turns_peek_task(session, job, TASKS_ALL) : NONE;
    if (task == NONE)
        return false;
    job->next++;
    bool passes = task_shape(session, task)->never_preempts;
    if (!passes && !ask_preemptive(session, task))
        return false;
    if (passes || reclaim_for(session, job, task))
        turns_requeue_job(session, job);
    return true;
}

static void run_reclaim(struct session *session)
{
    turns_begin(session, ask_starving);
    for (struct volcano_queue *queue; (queue = turns_first_queue(session));) {
        uint64_t revision = session->revision;
        bool stays = true;
        while (stays && session->revision == revision)
            stays = take_turn(session, queue);
        if (!stays)
            turns_drop_first_queue(session);
    }
}

const struct volcano_action volcano_reclaim_action = { .name = "reclaim", .run = run_reclaim };
