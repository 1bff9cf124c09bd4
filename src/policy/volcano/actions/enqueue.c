/* enqueue.c - the enqueue action: enqueue the jobs whose minResources the plugins accept
 *
 * A refused job does not block later jobs.  Enqueueing changes no queue's share, so the order of the queues
 * is fixed, and all jobs of one queue are tried before the next queue's. */
#include "policy/volcano/actions/actions.h"
#include "policy/volcano/groups.h"

static void try_job(struct session *session, struct job_info *job)
{
    struct overrun overrun;
    if (job->has_min_resources && !ask_enqueueable(session, job, &overrun)) {
        wait_reason_not_enqueued(session, job, &overrun);
        return;
    }
    EACH (call, session->asked[ASK_ENQUEUEABLE])
        if ((*call)->plugin->enqueued)
            (*call)->plugin->enqueued(*call, job);
    group_enqueue(session, job);
}

static void run_enqueue(struct session *session)
{
    session->turn_order.len = 0;
    EACH_QUEUE (queue, session)
        if (queue->awaiting_enqueue.len)
            vec_push(session->turn_order, queue->id);
    sort_queues(session, &session->turn_order);
    EACH (queue, session->turn_order) {
        index_vec *jobs = &session->queues[*queue].awaiting_enqueue;
        sort_jobs(session, jobs);
        EACH (id, *jobs)
            try_job(session, session->jobs[*id]);
    }
}

const struct volcano_action volcano_enqueue_action = { .name = "enqueue", .run = run_enqueue };
