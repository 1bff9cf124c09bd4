/* controllers.c - what all controllers share: a work queue, a few workers, a token bucket and slow start */
#include "base/bucket.h"
#include "engine/workloads/owner.h"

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
    struct owner *owners; /* by workload */
    struct controller by_kind[KINDS], volcano;
    index_vec daemon_sets;
};

static const struct controller_ops *ops_of(const struct owner *owner)
{
    static const struct controller_ops *const ops[KINDS] = { [KIND_DEPLOYMENT] = &deployment_ops,
                                                             [KIND_REPLICA_SET] = &replica_set_ops,
                                                             [KIND_STATEFUL_SET] = &stateful_set_ops,
                                                             [KIND_DAEMON_SET] = &daemon_set_ops,
                                                             [KIND_JOB] = &job_ops,
                                                             [KIND_OTHER] = &roster_ops };
    return ops[owner->workload->kind];
}

static struct controller *controller_of(const struct owner *owner)
{
    enum kind kind = owner->workload->kind;
    if (owner->workload->roster)
        return &owner->engine->controllers->volcano;
    return &owner->engine->controllers->by_kind[kind == KIND_DEPLOYMENT ? KIND_REPLICA_SET : kind];
}

struct controllers *controllers_create(struct engine *engine)
{
    const struct demand *demand = &engine->trace->demand;
    const double *settings = engine->run->settings.value;
    struct controllers *controllers = NEW(struct controllers, 1);
    controllers->owners = NEW(struct owner, demand->workloads.len);
    for (uint32_t id = 0; id < demand->workloads.len; id++) {
        const struct workload *workload = &demand->workloads.at[id];
        controllers->owners[id] = (struct owner){ .engine = engine,
                                                  .id = id,
                                                  .workload = workload,
                                                  .sets = NEW(struct set, workload->revisions.len),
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
    controllers->volcano = controllers->by_kind[KIND_OTHER];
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
        struct owner *owner = &controllers->owners[id];
        unfinished[id] = owner->spec && !owner->job.finished;
        free(owner->sets);
        vec_release(owner->pods);
        vec_release(owner->unfinished);
        vec_release(owner->creations);
        vec_release(owner->deletions);
        map_release(&owner->placed_tasks);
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

void owner_sync_at(struct owner *owner, usec when)
{
    struct engine *engine = owner->engine;
    if (owner->sync && owner->sync_at <= when)
        return;
    agenda_cancel(&engine->agenda, &owner->sync);
    owner->sync = engine_plan(engine, when, EVENT_SYNC, owner->id, 0);
    owner->sync_at = when;
}

void owner_sync_now(struct owner *owner, uint32_t pod, enum pod_news news)
{
    (void)pod;
    if (news != NEWS_CREATED)
        owner_sync_at(owner, owner->engine->now);
}

/* When a request that is made now has been answered. */
static usec request(struct owner *owner)
{
    struct engine *engine = owner->engine;
    return bucket_take(&controller_of(owner)->bucket, engine->now) +
           setting_duration(&engine->run->settings, SET_API_LATENCY);
}

/* Creations go in batches of 1, 2, 4 and so on, each after the last is answered.  Deletions and bookkeeping
 * go together.  False when nothing is left. */
static bool send_batch(struct owner *owner)
{
    struct engine *engine = owner->engine;
    size_t count = MIN(owner->batch_size, owner->creations.len - owner->created);
    usec done = NEVER;
    for (size_t i = 0; i < count; i++)
        engine_plan(engine, done = request(owner), EVENT_CREATE, owner->id, (uint32_t)owner->created++);
    owner->batch_size *= 2;
    EACH (pod, owner->deletions)
        engine_plan(engine, done = request(owner), EVENT_DELETE, *pod, 0);
    owner->deletions.len = 0;
    for (; count == 0 && owner->other_requests > 0; owner->other_requests--)
        done = request(owner);
    return engine_plan(engine, done, EVENT_BATCH, owner->id, 0);
}

/* Without a modelled controller, an evicted pod is replaced by a copy and nothing else is done. */
static void order_copies(struct owner *owner)
{
    struct engine *engine = owner->engine;
    EACH (work, owner->unfinished) {
        if (owner->frozen || work->task == NONE || engine->task_pods[work->task] == TASK_CANCELLED)
            continue;
        const struct run_pod *victim = pod_row(engine, work->replaces);
        if (victim->only_node != NONE && !engine->cluster->nodes[victim->only_node])
            continue;
        bool keeps_name = owner->workload->kind == KIND_STATEFUL_SET;
        vec_push(owner->creations,
                 (struct birth){ work->task, owner->id, work->revision, work->place, work->replaces,
                                 engine->trace->demand.tasks.at[work->task].shape,
                                 keeps_name ? victim->name : owner->workload->name,
                                 keeps_name ? 0 : ++owner->eldest->serial });
    }
    owner->unfinished.len = 0;
}

static void start_work(struct controller *controller, struct owner *owners)
{
    while (controller->idle_workers > 0 && controller->dequeued < controller->queue.len) {
        struct owner *owner = &owners[controller->queue.at[controller->dequeued++]];
        owner->queued = owner->stale = false;
        owner->created = 0;
        owner->batch_size = 1;
        if (owner->spec && !gang_is_held(owner->engine, owner->workload->gang))
            ops_of(owner)->sync(owner);
        else if (!owner->spec && !owner->deleted)
            order_copies(owner);
        owner->other_requests += owner->creations.len + owner->deletions.len > 0; /* its status */
        owner->busy = send_batch(owner);
        controller->idle_workers -= owner->busy;
        gang_review(owner->engine, owner->workload->gang);
    }
    if (controller->dequeued == controller->queue.len)
        controller->dequeued = controller->queue.len = 0;
}

static void enqueue(struct owner *owner)
{
    owner->stale = true;
    if (!owner->busy && !owner->queued) {
        owner->queued = true;
        vec_push(controller_of(owner)->queue, owner->id);
    }
}

static void continue_work(struct owner *owner)
{
    owner->busy = send_batch(owner);
    if (owner->busy)
        return;
    vec_release(owner->creations);
    controller_of(owner)->idle_workers++;
    if (owner->stale)
        enqueue(owner);
    gang_review(owner->engine, owner->workload->gang);
}

static void create(struct owner *owner, const struct birth *birth)
{
    struct engine *engine = owner->engine;
    bool cancelled = birth->task != NONE && engine->task_pods[birth->task] == TASK_CANCELLED;
    owner->stale |= cancelled;
    if (cancelled || owner->deleted || owner->job.finished)
        return;
    pod_create(engine, birth);
    const struct workload *workload = owner->workload;
    if (birth->task == NONE && birth->replaces == NONE && workload->batch &&
        workload->revisions.at[0].tasks.len)
        notes_add(&engine->run->notes, NOTE_GUESS, 1,
                  catalog_full_name(&engine->trace->catalog, workload->namespace, workload->name).text,
                  "pods of Jobs were never made in the recording, and run for their annotation's time or "
                  "their siblings'");
}

void controllers_handle(struct engine *engine, struct event event)
{
    struct owner *owner = &engine->controllers->owners[event.subject];
    if (event.type == EVENT_SYNC) {
        owner->sync = 0;
        enqueue(owner);
    } else if (event.type == EVENT_BATCH) {
        continue_work(owner);
    } else if (event.type == EVENT_CREATE) {
        create(owner, &owner->creations.at[event.detail]);
    } else {
        job_handle(owner, event);
    }
    start_work(controller_of(owner), engine->controllers->owners);
}

void controllers_take_step(struct engine *engine, const struct step *step)
{
    struct owner *owner = &engine->controllers->owners[step->subject];
    if (step->type == STEP_WORKLOAD_GONE) {
        owner->spec = NULL;
        owner->deleted = true;
        agenda_cancel(&engine->agenda, &owner->job.deadline);
        agenda_cancel(&engine->agenda, &owner->sync);
        if (!step->orphans)
            EACH (pod, owner->pods)
                engine_plan(engine, engine->now, EVENT_DELETE, *pod, 0);
        gang_review(engine, owner->workload->gang);
        return;
    }
    bool rescaled = owner->spec && owner->replicas != step->workload.replicas;
    owner->deleted = false; /* one that was deleted without its pods may come back for them */
    owner->spec = step->workload.spec;
    owner->replicas = step->workload.replicas;
    owner->revision = step->workload.revision;
    if (owner->workload->gang != NONE && !owner->job.finished)
        gang_offer(engine, owner->workload->gang, owner->id);
    if (rescaled || owner->pods.len)
        budgets_rescale(engine);
    controllers_reconsider(engine, owner->id);
}

void controllers_reconsider(struct engine *engine, uint32_t workload)
{
    struct owner *owner = &engine->controllers->owners[workload];
    if (!owner->spec)
        return;
    if (ops_of(owner)->reconfigure)
        ops_of(owner)->reconfigure(owner);
    owner_sync_at(owner, engine->now);
}

bool controllers_may_make_pods(const struct engine *engine, uint32_t workload)
{
    const struct owner *owner = &engine->controllers->owners[workload];
    if (owner->deleted || owner->frozen || owner->job.finished)
        return false;
    return owner->spec || owner->unfinished.len || owner->busy;
}

/* A service whose pods finish, or a pod that is evicted wherever it lands, would be replaced for ever.  An
 * actor that evicts pods sets its own bound. */
static void guard_against_loops(struct owner *owner, const struct run_pod *pod)
{
    struct engine *engine = owner->engine;
    if (owner->frozen || engine->options.until != NEVER || engine->now <= engine->trace->end ||
        pod->removal == REMOVAL_CONTROLLER || pod->removal == REMOVAL_EVICTION)
        return;
    bool finished = pod->removal == REMOVAL_NONE && pod->started != NEVER;
    if (finished)
        owner->frozen = owner->spec && !owner->workload->batch;
    else
        owner->frozen = ++owner->late_restarts > MOST_LATE_RESTARTS * (int64_t)MAX(owner->most_pods, 1);
    if (owner->frozen)
        notes_add(
            &engine->run->notes, NOTE_WARNING, 1,
            catalog_full_name(&engine->trace->catalog, owner->workload->namespace, owner->workload->name)
                .text,
            "workloads would replace their pods for ever, and stop doing so after the trace's end; give "
            "--until to follow them further");
}

static void count_pod(struct owner *owner, uint32_t pod, enum pod_news news)
{
    struct life *lives = owner->engine->lives.at;
    struct set *set = &owner->sets[lives[pod].revision];
    switch (news) {
    case NEWS_CREATED:
        lives[pod].owner_slot = (uint32_t)owner->pods.len;
        vec_push(owner->pods, pod);
        owner->most_pods = MAX(owner->most_pods, owner->pods.len);
        set->present++;
        set->active++;
        break;
    case NEWS_AVAILABLE:
        set->available++;
        break;
    case NEWS_LEAVING:
        set->active--;
        set->available -= lives[pod].available;
        lives[pod].available = false;
        break;
    case NEWS_GONE:
        lives[vec_last(owner->pods)].owner_slot = lives[pod].owner_slot;
        vec_swap_out(owner->pods, lives[pod].owner_slot);
        set->present--;
    }
}

void controllers_observe(struct engine *engine, uint32_t pod, enum pod_news news)
{
    const struct run_pod *row = pod_row(engine, pod);
    if (row->workload == NONE)
        return;
    struct owner *owner = &engine->controllers->owners[row->workload];
    count_pod(owner, pod, news);
    bool cut_short = !owner->workload->bare && (removal_is_eviction(row->removal) ||
                                                (row->outcome == OUTCOME_FAILED && row->started == NEVER));
    if (news == NEWS_LEAVING) {
        guard_against_loops(owner, row);
        if (cut_short)
            owner_keep_work(owner, pod);
    }
    if (owner->spec)
        ops_of(owner)->observe(owner, pod, news);
    else if (cut_short && news == (owner->workload->kind == KIND_STATEFUL_SET ? NEWS_GONE : NEWS_LEAVING))
        owner_sync_at(owner, engine->now);
}

void controllers_observe_nodes(struct engine *engine)
{
    EACH (id, engine->controllers->daemon_sets)
        if (engine->controllers->owners[*id].spec)
            owner_sync_at(&engine->controllers->owners[*id], engine->now);
}

const struct owner *controllers_owner(const struct engine *engine, uint32_t workload)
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
    const struct owner *owner = &engine->controllers->owners[workload];
    return owner->spec ? owner->replicas : -1;
}
