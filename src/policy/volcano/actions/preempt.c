/* preempt.c - the preempt action: for a starving job, evict tasks of other jobs in its queue, then its own */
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

static bool awaits_victims_on(const struct session *session, uint32_t task, uint32_t node)
{
    EACH (id, session->view->pods_on_node[node]) {
        enum removal removal = session->run->pods.at[*id].removal;
        if (cluster_pod(session->view, *id)->terminating &&
            (removal == REMOVAL_PREEMPTION || removal == REMOVAL_RECLAIM) &&
            task_shape(session, *id)->priority < task_shape(session, task)->priority)
            return true;
    }
    return false;
}

/* Volcano lets a nominated task preempt again only if its filters, which ignore resources, refuse that node.
 * But they also refuse, with an error, a task that they have not examined in this session. */
static bool may_preempt(struct session *session, uint32_t task)
{
    uint32_t node = session->tasks.at[task].nominated;
    if (task_shape(session, task)->never_preempts)
        return false;
    if (node == NONE)
        return true;
    if (!session->view->nodes[node] || session->asked[ASK_FILTERS].len == 0)
        return false;
    bool is_refused = session->tasks.at[task].examined_in != session->number ||
                      cluster_spare(session->view, RESOURCE_PODS, node) <= 0;
    return !may_evict_on(session, task, node) || (is_refused && !awaits_victims_on(session, task, node));
}

static bool preempt_for(struct session *session, uint32_t task, bool own_job)
{
    if (!may_preempt(session, task))
        return false;
    list_nodes_for_eviction(session, task, true);
    EACH (node, session->nodes) {
        list_candidates(session, task, *node, own_job);
        ask_victims(session, ASK_PREEMPTABLE, task);
        if (evict_until_it_fits(session, task, *node, STEP_PREEMPT))
            return true;
    }
    return false;
}

static void preempt_for_task(struct session *session, uint32_t task)
{
    preempt_for(session, task, false);
}

static void preempt_other_jobs(struct session *session, struct job_info *job)
{
    evict_for_each_task(session, job, preempt_for_task);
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

/* Only gangpreempt knows about HyperNodes. */
static bool is_served(const struct session *session, const struct job_info *job)
{
    return ask_starving(session, job) && !job_has_topology(job);
}

static void run_preempt(struct session *session)
{
    turns_begin(session, is_served);
    EACH (queue, session->turn_order) {
        EACH (id, session->queues[*queue].action_jobs)
            evict_for_job(session, session->jobs[*id], preempt_other_jobs);
        map_reset(&session->equivalent_jobs);
        EACH (id, session->queues[*queue].action_jobs)
            preempt_own_tasks(session, session->jobs[*id]);
    }
}

const struct volcano_action volcano_preempt_action = { .name = "preempt", .run = run_preempt };
