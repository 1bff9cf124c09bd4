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

/* Volcano's Queue controller closes the children of a closed queue, whichever plugins are on. */
static void follow_queue_states(struct session *session)
{
    EACH (id, session->volcano->tree.downwards) {
        struct volcano_queue *queue = &session->queues[*id];
        if (queue_is_closed(queue->spec, session->now))
            queue->closed = queue;
        else
            queue->closed = queue->spec->parent == NONE ? NULL : session->queues[queue->spec->parent].closed;
    }
}

static void open_session(struct session *session)
{
    session->number++;
    session->revision++;
    session->now = session->clock = engine_now(session->engine);
    session->acted = session->gave_wait_reason = false;
    framework_snapshot(session->framework);
    follow_queue_states(session);
    network_open(&session->network, &session->room, &session->run->notes);
    EACH (id, session->changed)
        group_refresh(session, session->jobs[*id]);
    prune_queues(session);
    EACH (call, session->calls)
        if (call->plugin->open)
            call->plugin->open(call);
}

static void publish_nominations(struct session *session)
{
    EACH (id, session->nominees) {
        struct volcano_task *task = &session->tasks.at[*id];
        if (task->nominated == task->nomination)
            continue;
        task->nominated = task->nomination;
        session->acted = true;
        group_mark_changed(session, job_of(session, *id));
    }
    session->nominees.len = 0;
}

static void close_session(struct session *session)
{
    wait_reasons_note_pipelines(session);
    statements_close(session);
    publish_nominations(session);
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
