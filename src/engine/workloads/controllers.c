/* controllers.c - what all controllers share: a work queue, a few workers, a token bucket and slow start */
#include "base/bucket.h"
#include "engine/workloads/workload_state.h"

/* After the recording's end, an owner whose pods keep being removed replaces each this often at most. */
enum { MOST_LATE_RESTARTS = 100 };

enum { VOLCANO_QPS = 50, VOLCANO_BURST = 100 };

struct controller {
    struct bucket bucket;
    index_vec queue;
    size_t dequeued;
    int64_t idle_workers;
};

struct controllers {
    struct workload_state *owners; /* by workload */
    struct controller by_kind[KINDS], volcano;
    index_vec daemon_sets;
};

static const struct controller_ops *ops_of(const struct workload_state *controlled)
{
    static const struct controller_ops *const ops[KINDS] = { [KIND_DEPLOYMENT] = &deployment_ops,
                                                             [KIND_REPLICA_SET] = &replica_set_ops,
                                                             [KIND_STATEFUL_SET] = &stateful_set_ops,
                                                             [KIND_DAEMON_SET] = &daemon_set_ops,
                                                             [KIND_JOB] = &job_ops,
                                                             [KIND_VOLCANO_JOB] = &volcano_job_ops };
    return ops[controlled->workload->kind];
}

static struct controller *controller_of(const struct workload_state *controlled)
{
    enum kind kind = controlled->workload->kind;
    if (controlled->workload->is_volcano_job)
        return &controlled->engine->controllers->volcano;
    return &controlled->engine->controllers->by_kind[kind == KIND_DEPLOYMENT ? KIND_REPLICA_SET : kind];
}

struct controllers *controllers_create(struct engine *engine)
{
    const struct demand *demand = &engine->trace->demand;
    const double *settings = engine->run->settings.value;
    struct controllers *controllers = NEW(struct controllers, 1);
    controllers->owners = NEW(struct workload_state, demand->workloads.len);
    for (uint32_t id = 0; id < demand->workloads.len; id++) {
        const struct workload *workload = &demand->workloads.at[id];
        controllers->owners[id] =
            (struct workload_state){ .engine = engine,
                                     .id = id,
                                     .workload = workload,
                                     .revisions = NEW(struct revision_status, workload->revisions.len),
                                     .eldest = &controllers->owners[workload->eldest],
                                     .scaled_for = -1,
                                     .settled_revision = NONE };
        if (workload->kind == KIND_DAEMON_SET)
            vec_push(controllers->daemon_sets, id);
    }
    for (size_t kind = 0; kind < KINDS; kind++)
        controllers->by_kind[kind] =
            (struct controller){ .bucket = bucket_make(settings[SET_CONTROLLERS_QPS],
                                                       settings[SET_CONTROLLERS_BURST]),
                                 .idle_workers = (int64_t)settings[SET_CONTROLLERS_WORKERS] };
    /* Volcano's controller is a program of its own, with other defaults. */
    const struct settings *stated = &engine->run->settings;
    controllers->volcano = controllers->by_kind[KIND_VOLCANO_JOB];
    if (stated->origin[SET_CONTROLLERS_QPS] < FROM_POLICY)
        controllers->volcano.bucket = bucket_make(VOLCANO_QPS, VOLCANO_BURST);
    return controllers;
}

void controllers_finish(struct engine *engine)
{
    struct controllers *controllers = engine->controllers;
    size_t count = engine->trace->demand.workloads.len;
    bool *unfinished = NEW(bool, count);
    for (size_t id = 0; id < count; id++) {
        struct workload_state *controlled = &controllers->owners[id];
        unfinished[id] = controlled->spec && !controlled->job.finished;
        free(controlled->revisions);
        vec_release(controlled->pods);
        vec_release(controlled->unfinished);
        vec_release(controlled->creations);
        vec_release(controlled->deletions);
        map_release(&controlled->placed_tasks);
    }
    EACH (task, engine->trace->demand.tasks)
        if (task->workload != NONE && !controllers->owners[task->workload].workload->modelled)
            unfinished[task->workload] |= engine->task_pods[task - engine->trace->demand.tasks.at] == NONE;
    run_add_jobs(engine->run, unfinished);
    free(unfinished);
    for (size_t kind = 0; kind < KINDS; kind++)
        vec_release(controllers->by_kind[kind].queue);
    vec_release(controllers->volcano.queue);
    vec_release(controllers->daemon_sets);
    free(controllers->owners);
    free(controllers);
}

void workload_sync_at(struct workload_state *controlled, usec when)
{
    struct engine *engine = controlled->engine;
    if (controlled->sync && controlled->sync_at <= when)
        return;
    event_queue_cancel(&engine->event_queue, &controlled->sync);
    controlled->sync = engine_plan(engine, when, EVENT_SYNC, controlled->id, 0);
    controlled->sync_at = when;
}

void workload_sync_now(struct workload_state *controlled, uint32_t pod, enum pod_news news)
{
    (void)pod;
    if (news != NEWS_CREATED)
        workload_sync_at(controlled, controlled->engine->now);
}

/* When a request that is made now has been answered. */
static usec request(struct workload_state *controlled)
{
    struct engine *engine = controlled->engine;
    return bucket_take(&controller_of(controlled)->bucket, engine->now) +
           setting_duration(&engine->run->settings, SET_API_LATENCY);
}

/* Creations go in batches of 1, 2, 4 and so on, each after the last is answered.  Deletions and bookkeeping
 * go together.  False when nothing is left. */
static bool send_batch(struct workload_state *controlled)
{
    struct engine *engine = controlled->engine;
    size_t count = MIN(controlled->batch_size, controlled->creations.len - controlled->created);
    usec done = NEVER;
    for (size_t i = 0; i < count; i++)
        engine_plan(engine, done = request(controlled), EVENT_CREATE, controlled->id,
                    (uint32_t)controlled->created++);
    controlled->batch_size *= 2;
    EACH (pod, controlled->deletions)
        engine_plan(engine, done = request(controlled), EVENT_DELETE, *pod, 0);
    controlled->deletions.len = 0;
    for (; count == 0 && controlled->other_requests > 0; controlled->other_requests--)
        done = request(controlled);
    return engine_plan(engine, done, EVENT_BATCH, controlled->id, 0);
}

/* Without a modelled controller, an evicted pod is replaced by a copy and nothing else is done. */
static void order_copies(struct workload_state *controlled)
{
    struct engine *engine = controlled->engine;
    EACH (work, controlled->unfinished) {
        if (controlled->frozen || work->task == NONE || engine->task_pods[work->task] == TASK_CANCELLED)
            continue;
        const struct run_pod *victim = pod_row(engine, work->replaces);
        if (victim->only_node != NONE && !engine->cluster->nodes[victim->only_node])
            continue;
        bool keeps_name = controlled->workload->kind == KIND_STATEFUL_SET;
        vec_push(controlled->creations,
                 (struct pod_order){ work->task, controlled->id, work->revision, work->place, work->replaces,
                                     engine->trace->demand.tasks.at[work->task].shape,
                                     keeps_name ? victim->name : controlled->workload->name,
                                     keeps_name ? 0 : ++controlled->eldest->serial });
    }
    controlled->unfinished.len = 0;
}

static void start_work(struct controller *controller, struct workload_state *owners)
{
    while (controller->idle_workers > 0 && controller->dequeued < controller->queue.len) {
        struct workload_state *controlled = &owners[controller->queue.at[controller->dequeued++]];
        controlled->queued = controlled->stale = false;
        controlled->created = 0;
        controlled->batch_size = 1;
        if (controlled->spec && !gang_is_held(controlled->engine, controlled->workload->gang))
            ops_of(controlled)->sync(controlled);
        else if (!controlled->spec && !controlled->deleted)
            order_copies(controlled);
        controlled->other_requests +=
            controlled->creations.len + controlled->deletions.len > 0; /* its status */
        controlled->busy = send_batch(controlled);
        controller->idle_workers -= controlled->busy;
        gang_review(controlled->engine, controlled->workload->gang);
    }
    if (controller->dequeued == controller->queue.len)
        controller->dequeued = controller->queue.len = 0;
}

static void enqueue(struct workload_state *controlled)
{
    controlled->stale = true;
    if (!controlled->busy && !controlled->queued) {
        controlled->queued = true;
        vec_push(controller_of(controlled)->queue, controlled->id);
    }
}

static void continue_work(struct workload_state *controlled)
{
    controlled->busy = send_batch(controlled);
    if (controlled->busy)
        return;
    vec_release(controlled->creations);
    controller_of(controlled)->idle_workers++;
    if (controlled->stale)
        enqueue(controlled);
    gang_review(controlled->engine, controlled->workload->gang);
}

static void create(struct workload_state *controlled, const struct pod_order *order)
{
    struct engine *engine = controlled->engine;
    bool cancelled = order->task != NONE && engine->task_pods[order->task] == TASK_CANCELLED;
    controlled->stale |= cancelled;
    if (cancelled || controlled->deleted || controlled->job.finished)
        return;
    pod_create(engine, order);
    const struct workload *workload = controlled->workload;
    if (order->task == NONE && order->replaces == NONE && workload->batch &&
        workload->revisions.at[0].tasks.len)
        notes_add(&engine->run->notes, NOTE_GUESS, 1,
                  catalog_full_name(&engine->trace->catalog, workload->namespace, workload->name).text,
                  "pods of Jobs were never made in the recording, and run for their annotation's time or "
                  "their siblings'");
}

void controllers_handle(struct engine *engine, struct event event)
{
    struct workload_state *controlled = &engine->controllers->owners[event.subject];
    if (event.type == EVENT_SYNC) {
        controlled->sync = 0;
        enqueue(controlled);
    } else if (event.type == EVENT_BATCH) {
        continue_work(controlled);
    } else if (event.type == EVENT_CREATE) {
        create(controlled, &controlled->creations.at[event.detail]);
    } else {
        job_handle(controlled, event);
    }
    start_work(controller_of(controlled), engine->controllers->owners);
}

void controllers_take_step(struct engine *engine, const struct step *step)
{
    struct workload_state *controlled = &engine->controllers->owners[step->subject];
    if (step->type == STEP_WORKLOAD_GONE) {
        controlled->spec = NULL;
        controlled->deleted = true;
        event_queue_cancel(&engine->event_queue, &controlled->job.deadline);
        event_queue_cancel(&engine->event_queue, &controlled->sync);
        if (!step->orphans)
            EACH (pod, controlled->pods)
                engine_plan(engine, engine->now, EVENT_DELETE, *pod, 0);
        gang_review(engine, controlled->workload->gang);
        return;
    }
    bool rescaled = controlled->spec && controlled->replicas != step->workload.replicas;
    controlled->deleted = false; /* one that was deleted without its pods may come back for them */
    controlled->spec = step->workload.spec;
    controlled->replicas = step->workload.replicas;
    controlled->revision = step->workload.revision;
    if (controlled->workload->gang != NONE && !controlled->job.finished)
        gang_offer(engine, controlled->workload->gang, controlled->id);
    if (rescaled || controlled->pods.len)
        pdbs_rescale(engine);
    controllers_reconsider(engine, controlled->id);
}

void controllers_reconsider(struct engine *engine, uint32_t workload)
{
    struct workload_state *controlled = &engine->controllers->owners[workload];
    if (!controlled->spec)
        return;
    if (ops_of(controlled)->reconfigure)
        ops_of(controlled)->reconfigure(controlled);
    workload_sync_at(controlled, engine->now);
}

bool controllers_may_make_pods(const struct engine *engine, uint32_t workload)
{
    const struct workload_state *controlled = &engine->controllers->owners[workload];
    if (controlled->deleted || controlled->frozen || controlled->job.finished)
        return false;
    return controlled->spec || controlled->unfinished.len || controlled->busy;
}

/* A service whose pods finish, or a pod that is evicted wherever it lands, would be replaced for ever.  An
 * actor that evicts pods sets its own bound. */
static void guard_against_loops(struct workload_state *controlled, const struct run_pod *pod)
{
    struct engine *engine = controlled->engine;
    if (controlled->frozen || engine->options.until != NEVER || engine->now <= engine->trace->end ||
        pod->removal == REMOVAL_CONTROLLER || pod->removal == REMOVAL_EVICTION)
        return;
    bool finished = pod->removal == REMOVAL_NONE && pod->started != NEVER;
    if (finished)
        controlled->frozen = controlled->spec && !controlled->workload->batch;
    else
        controlled->frozen =
            ++controlled->late_restarts > MOST_LATE_RESTARTS * (int64_t)MAX(controlled->most_pods, 1);
    if (controlled->frozen)
        notes_add(
            &engine->run->notes, NOTE_WARNING, 1,
            catalog_full_name(&engine->trace->catalog, controlled->workload->namespace,
                              controlled->workload->name)
                .text,
            "workloads would replace their pods for ever, and stop doing so after the trace's end; give "
            "--until to follow them further");
}

static void count_pod(struct workload_state *controlled, uint32_t pod, enum pod_news news)
{
    struct pod_state *pod_states = controlled->engine->pod_states.at;
    struct revision_status *set = &controlled->revisions[pod_states[pod].revision];
    switch (news) {
    case NEWS_CREATED:
        pod_states[pod].workload_slot = (uint32_t)controlled->pods.len;
        vec_push(controlled->pods, pod);
        controlled->most_pods = MAX(controlled->most_pods, controlled->pods.len);
        set->present++;
        set->active++;
        break;
    case NEWS_AVAILABLE:
        set->available++;
        break;
    case NEWS_LEAVING:
        set->active--;
        set->available -= pod_states[pod].available;
        pod_states[pod].available = false;
        break;
    case NEWS_GONE:
        pod_states[vec_last(controlled->pods)].workload_slot = pod_states[pod].workload_slot;
        vec_swap_out(controlled->pods, pod_states[pod].workload_slot);
        set->present--;
    }
}

void controllers_observe(struct engine *engine, uint32_t pod, enum pod_news news)
{
    const struct run_pod *row = pod_row(engine, pod);
    if (row->workload == NONE)
        return;
    struct workload_state *controlled = &engine->controllers->owners[row->workload];
    count_pod(controlled, pod, news);
    bool cut_short =
        !controlled->workload->bare &&
        (removal_is_eviction(row->removal) || (row->outcome == OUTCOME_FAILED && row->started == NEVER));
    if (news == NEWS_LEAVING) {
        guard_against_loops(controlled, row);
        if (cut_short)
            workload_keep_work(controlled, pod);
    }
    if (controlled->spec)
        ops_of(controlled)->observe(controlled, pod, news);
    else if (cut_short &&
             news == (controlled->workload->kind == KIND_STATEFUL_SET ? NEWS_GONE : NEWS_LEAVING))
        workload_sync_at(controlled, engine->now);
}

void controllers_observe_nodes(struct engine *engine)
{
    EACH (id, engine->controllers->daemon_sets)
        if (engine->controllers->owners[*id].spec)
            workload_sync_at(&engine->controllers->owners[*id], engine->now);
}

const struct workload_state *controllers_workload(const struct engine *engine, uint32_t workload)
{
    return &engine->controllers->owners[workload];
}

usec controllers_min_ready(const struct engine *engine, uint32_t pod)
{
    uint32_t workload = pod_row(engine, pod)->workload;
    const struct workload_spec *spec = workload == NONE ? NULL : engine->controllers->owners[workload].spec;
    return spec ? spec->min_ready : 0;
}

int32_t controllers_replicas(const struct engine *engine, uint32_t workload)
{
    const struct workload_state *controlled = &engine->controllers->owners[workload];
    return controlled->spec ? controlled->replicas : -1;
}
