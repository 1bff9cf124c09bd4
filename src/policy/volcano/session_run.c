#include "policy/volcano/session_run.h"

#include "policy/volcano/groups.h"
#include "policy/volcano/statement.h"
#include "policy/volcano/wait_reasons.h"

static void prune_list(const struct session *session, index_vec *list, bool awaiting_nodes)
{
    size_t kept = 0;
    EACH (id, *list)
        if (awaiting_nodes ? session->jobs[*id]->in_awaiting_nodes : session->jobs[*id]->in_awaiting_enqueue)
            list->at[kept++] = *id;
    list->len = kept;
}

static void prune_queues(struct session *session)
{
    EACH_QUEUE (queue, session) {
        if (queue->has_stale_entries) {
            prune_list(session, &queue->awaiting_enqueue, false);
            prune_list(session, &queue->awaiting_nodes, true);
        }
        queue->has_stale_entries = false;
    }
}

static void open_session(struct session *session)
{
    session->number++;
    session->revision++;
    session->now = session->clock = engine_now(session->engine);
    session->acted = session->gave_wait_reason = false;
    framework_snapshot(session->framework);
    EACH (id, session->changed)
        group_refresh(session, session->jobs[*id]);
    prune_queues(session);
    EACH (call, session->calls)
        if (call->plugin->open)
            call->plugin->open(call);
}

static void close_session(struct session *session)
{
    wait_reasons_note_pipelines(session);
    statements_close(session);
    EACH_QUEUE (queue, session)
        EACH (id, queue->awaiting_nodes)
            wait_reason_publish(session, session->jobs[*id]);
    EACH (id, session->changed) {
        struct job_info *job = session->jobs[*id];
        enum group_phase before = job->phase;
        group_update_phase(session, job);
        group_refresh(session, job);
        job->changed = false;
        session->acted |= job->phase != before;
    }
    session->changed.len = 0;
    prune_queues(session);
}

void session_run(struct session *session)
{
    uint32_t scan_start = session->scan_start;
    open_session(session);
    EACH (action, session->volcano->conf.actions) {
        map_reset(&session->equivalent_jobs);
        (*action)->run(session);
        prune_queues(session);
    }
    close_session(session);
    if (!session->acted) /* idle sessions may be skipped, so they must have no effect */
        session->scan_start = scan_start;
}
