/* reclaim.c - the reclaim action: for a starving job, evict tasks of other queues */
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

static bool another_queue_holds_room(const struct session *session, const struct volcano_queue *own)
{
    EACH_QUEUE (queue, session)
        if (queue != own && queue->jobs && queue->spec->reclaimable && queue->allocated[RESOURCE_PODS] > 0)
            return true;
    return false;
}

static void reclaim_for_task(struct session *session, uint32_t task)
{
    if (task_shape(session, task)->never_preempts || !ask_preemptive(session, &task, 1) ||
        !another_queue_holds_room(session, job_of(session, task)->queue))
        return;
    list_nodes_for_eviction(session, task, false);
    EACH (node, session->nodes) {
        list_candidates(session, task, *node);
        ask_victims(session, ASK_RECLAIMABLE, task);
        if (session->candidates.len && evict_until_it_fits(session, task, *node, STEP_RECLAIM))
            return;
    }
}

static void reclaim_for_job(struct session *session, struct job_info *job)
{
    evict_for_each_task(session, job, reclaim_for_task);
}

static void run_reclaim(struct session *session)
{
    evict_for_starving_jobs(session, STEP_RECLAIM, reclaim_for_job);
}

const struct volcano_action volcano_reclaim_action = { .name = "reclaim", .run = run_reclaim };
