/* backfill.c - the backfill action: place the tasks that request nothing, ignoring the queues' limits
 *
 * This action is unrelated to the backfilling of batch systems such as Slurm.  As in Volcano, a gang of such
 * tasks counts as ready before any of them has a node. */
#include "policy/volcano/actions/actions.h"

static bool has_best_effort_pending(const struct session *session, const struct job_info *job)
{
    (void)session;
    return job->counts.best_effort > 0;
}

static void place_tasks(struct session *session, struct job_info *job)
{
    for (uint32_t task; (task = turns_peek_task(session, job, TASKS_BEST_EFFORT)) != NONE; job->next++) {
        struct reason reason;
        statement_begin(session);
        if (!place_task(session, task, anywhere(session, PLACE_NOW), &reason))
            wait_reason_no_node(session, job, job->next, reason);
        else if (ask_ready(session, job))
            statement_commit(session);
        else
            statement_keep(session);
    }
}

static void run_backfill(struct session *session)
{
    statements_unpipeline_best_effort(session);
    turns_begin(session, has_best_effort_pending);
    EACH (queue, session->turn_order)
        EACH (id, session->queues[*queue].action_jobs)
            place_tasks(session, session->jobs[*id]);
}

const struct volcano_action volcano_backfill_action = { .name = "backfill", .run = run_backfill };
