#include "policy/volcano/session.h"

static void start_queues(struct session *session)
{
    const struct queue_tree *tree = &session->volcano->tree;
    session->queue_count = tree->queues.len;
    session->queues = ARENA_NEW(&session->arena, struct volcano_queue, tree->queues.len);
    EACH_QUEUE (queue, session) {
        queue->id = (uint32_t)(queue - session->queues);
        queue->spec = &tree->queues.at[queue->id];
        if (session->volcano->conf.nests_queues && queue->spec->parent != NONE)
            queue->parent = &session->queues[queue->spec->parent];
        queue->allocated = session_amounts(session);
        queue->requested = session_amounts(session);
        queue->inqueue = session_amounts(session);
        queue->claimed = session_amounts(session);
        queue->elastic = session_amounts(session);
        queue->stalled = ARENA_NEW(&session->arena, struct stalled_amount, session->resources);
    }
}

static void start_plugins(struct session *session)
{
    const struct volcano_conf *conf = &session->volcano->conf;
    vec_reserve(session->calls, conf->entries.len); /* so that pointers into the vector stay valid */
    EACH (entry, conf->entries) {
        vec_push(session->calls, (struct volcano_call){ entry->plugin, session, entry->args, NULL,
                                                        entry->tier, entry->hierarchical });
        struct volcano_call *call = &vec_last(session->calls);
        call->state = entry->plugin->start ? entry->plugin->start(call) : NULL;
        EACH_BIT (function, entry->functions)
            vec_push(session->asked[function], call);
    }
}

void session_init(struct session *session, const struct volcano *volcano, struct engine *engine,
                  bool reference)
{
    struct run *run = engine_run(engine);
    const struct trace *trace = run->trace;
    *session = (struct session){ .volcano = volcano, .engine = engine, .run = run, .reference = reference };
    session->resources = trace->catalog.resources.len;
    session->view = cluster_create(engine_run(engine)->catalog, trace->demand.pvcs.at,
                                   reference ? TOPOLOGY_COUNTS_RECOUNTED : TOPOLOGY_COUNTS_KEPT);
    room_init(&session->room, session->view);
    session->profiles = room_configure(&session->room, volcano->conf.nodes, session->view);
    network_init(&session->network, &volcano->hyper_nodes, session->view);
    session->reuses_failures = !reference;
    session->jobs = ARENA_NEW(&session->arena, struct job_info *, trace->demand.gangs.len);
    start_queues(session);
    start_plugins(session);
    session->framework =
        framework_create(session->profiles, session->view, reference ? DECIDE_REFERENCE : DECIDE_FAST);
    framework_explain_for(session->framework, run);
    session->stalled = ARENA_NEW(&session->arena, struct stalled_amount, session->resources);
    session->wanted = session_amounts(session);
    session->unclaimed = session_amounts(session);
    session->largest_node = session_amounts(session);
}

void job_info_release(struct job_info *job)
{
    vec_release(job->pending);
    text_release(&job->wait_reason.cause);
    text_release(&job->wait_reason.refusal);
}

/* A job keeps its subgroups while it is absent, because they count its ended tasks. */
static void release_job(struct job_info *job)
{
    job_info_release(job);
    EACH (subgroup, job->subgroups)
        vec_release(subgroup->tasks);
    vec_release(job->subgroups);
}

void session_release(struct session *session)
{
    EACH (call, session->calls)
        if (call->plugin->stop)
            call->plugin->stop(call);
    for (size_t gang = 0; gang < session->run->trace->demand.gangs.len; gang++)
        if (session->jobs[gang])
            release_job(session->jobs[gang]);
    EACH_QUEUE (queue, session) {
        vec_release(queue->awaiting_enqueue);
        vec_release(queue->awaiting_nodes);
        vec_release(queue->action_jobs);
        vec_release(queue->requeued);
    }
    for (size_t function = 0; function < VOLCANO_FUNCTIONS; function++)
        vec_release(session->asked[function]);
    index_vec *lists[] = {
        &session->present,    &session->changed, &session->turn_order, &session->nodes,
        &session->candidates, &session->victims, &session->answer,     &session->nominees
    };
    for (size_t i = 0; i < ARRAY_LEN(lists); i++)
        vec_release(*lists[i]);
    vec_release(session->tasks);
    vec_release(session->calls);
    vec_release(session->steps);
    vec_release(session->scores);
    network_release(&session->network);
    map_release(&session->equivalent_jobs);
    text_release(&session->message);
    framework_destroy(session->framework);
    cluster_destroy(session->view);
    arena_release(&session->arena);
}

void session_want(struct session *session, const uint32_t *tasks, size_t count)
{
    memset(session->wanted, 0, session->resources * sizeof *session->wanted);
    for (size_t i = 0; i < count; i++)
        add_needs(session->wanted, task_needs(session, tasks[i]), 1);
}

bool session_has_waiting_jobs(const struct session *session)
{
    EACH_QUEUE (queue, session)
        if (queue->awaiting_enqueue.len || queue->awaiting_nodes.len)
            return true;
    EACH (id, session->changed)
        if (session->jobs[*id]->held || session->jobs[*id]->counts.in[TASK_PENDING])
            return true;
    return false;
}

static usec first_deadline(const struct volcano_call *call, const index_vec *jobs, usec first)
{
    EACH (id, *jobs) {
        usec deadline = call->plugin->next_deadline(call, call->session->jobs[*id]);
        first = MIN(first, deadline);
    }
    return first;
}

usec session_next_deadline(const struct session *session)
{
    usec first = NEVER;
    EACH_QUEUE (queue, session) {
        usec change = queue_next_change(queue->spec, session->now);
        first = MIN(first, change);
    }
    EACH (call, session->calls)
        if (call->plugin->next_deadline)
            EACH_QUEUE (queue, session)
                first = first_deadline(call, &queue->awaiting_nodes,
                                       first_deadline(call, &queue->awaiting_enqueue, first));
    return first;
}
