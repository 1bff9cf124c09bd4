/* controllers.c - what all workload controllers share: a work queue, workers, a rate limit and slow start */
#include "engine/workloads/controllers.h"
#include "base/bucket.h"
#include "engine/workloads/batch_controllers.h"
#include "engine/workloads/workload_state.h"

struct work_queue {
    struct bucket bucket;
    index_vec queue;
    size_t dequeued;
    int64_t idle_workers;
};

struct controllers {
    struct workload_state *owners;   /* by workload */
    struct work_queue queues[KINDS]; /* by the kind of workload that the controller handles */
    enum kind queue_of_kind[KINDS];
    index_vec node_followers; /* workload ids */
    struct arena own_states;
};

static const struct workload_ops *const ops_by_kind[KINDS] = {
#define WORKLOAD(kind, ops) [kind] = &(ops),
#include "engine/workloads/workloads.def"
#undef WORKLOAD
};

static const struct workload_ops *ops_of(const struct workload_state *owner)
{
    return ops_by_kind[owner->workload->kind];
}

/* Owners of unmodelled kinds, whose evicted pods are only copied, share one queue. */
static struct work_queue *work_queue_of(const struct workload_state *owner)
{
    struct controllers *controllers = owner->engine->controllers;
    enum kind kind = owner->workload->kind;
    return &controllers->queues[owner->workload->modelled || kind_is_workload(kind)
                                    ? controllers->queue_of_kind[kind]
                                    : KIND_OTHER];
}

static void create_work_queues(struct controllers *controllers, const struct settings *settings)
{
    for (enum kind kind = 0; kind < KINDS; kind++) {
        const struct workload_ops *ops = ops_by_kind[kind];
        bool has_own_limit = ops && ops->qps > 0 && settings->origin[SET_CONTROLLERS_QPS] < FROM_POLICY;
        controllers->queues[kind] = (struct work_queue){
            .bucket = has_own_limit ? bucket_make(ops->qps, ops->burst)
                                    : bucket_make(settings->value[SET_CONTROLLERS_QPS],
                                                  settings->value[SET_CONTROLLERS_BURST]),
            .idle_workers = (int64_t)settings->value[SET_CONTROLLERS_WORKERS],
        };
        controllers->queue_of_kind[kind] = kind;
        for (enum kind other = 0; ops && ops->works_through && other < KINDS; other++)
            if (ops_by_kind[other] == ops->works_through)
                controllers->queue_of_kind[kind] = other;
    }
}

struct controllers *controllers_create(struct engine *engine)
{
    const struct demand *demand = &engine->trace->demand;
    struct controllers *controllers = NEW(struct controllers, 1);
    controllers->owners = NEW(struct workload_state, demand->workloads.len);
    for (uint32_t id = 0; id < demand->workloads.len; id++) {
        const struct workload *workload = &demand->workloads.at[id];
        const struct workload_ops *ops = workload->modelled ? ops_by_kind[workload->kind] : NULL;
        controllers->owners[id] = (struct workload_state){
            .engine = engine,
            .id = id,
            .workload = workload,
            .revisions = NEW(struct revision_status, workload->revisions.len),
            .first_of_name = &controllers->owners[workload->first_of_name],
            .own_state =
                ops && ops->state_size ? arena_alloc(&controllers->own_states, ops->state_size) : NULL,
        };
        if (ops && ops->follows_nodes)
            vec_push(controllers->node_followers, id);
    }
    create_work_queues(controllers, &engine->run->settings);
    return controllers;
}

void controllers_finish(struct engine *engine)
{
    struct controllers *controllers = engine->controllers;
    size_t count = engine->trace->demand.workloads.len;
    bool *unfinished = NEW(bool, count);
    for (size_t id = 0; id < count; id++)
        unfinished[id] = controllers->owners[id].spec && !controllers->owners[id].finished;
    EACH (task, engine->trace->demand.tasks)
        if (task->workload != NONE && !controllers->owners[task->workload].workload->modelled)
            unfinished[task->workload] |= engine->task_pods[task - engine->trace->demand.tasks.at] == NONE;
    run_add_jobs(engine->run, unfinished);
    operator_jobs_finish(engine);
    cron_jobs_finish(engine);
    free(unfinished);
}

void controllers_destroy(struct engine *engine)
{
    struct controllers *controllers = engine->controllers;
    for (size_t id = 0; id < engine->trace->demand.workloads.len; id++) {
        struct workload_state *owner = &controllers->owners[id];
        free(owner->revisions);
        vec_release(owner->pods);
        vec_release(owner->unfinished);
        vec_release(owner->creations);
        vec_release(owner->deletions);
        map_release(&owner->placed_tasks);
    }
    for (size_t kind = 0; kind < KINDS; kind++)
        vec_release(controllers->queues[kind].queue);
    arena_release(&controllers->own_states);

    vec_release(controllers->node_followers);
    free(controllers->owners);
    free(controllers);
}

void workload_sync_at(struct workload_state *owner, usec when)
{
    struct engine *engine = owner->engine;
    if (owner->sync && owner->sync_at <= when)
        return;
    event_queue_cancel(&engine->event_queue, &owner->sync);
    owner->sync = engine_plan(engine, when, EVENT_SYNC, owner->id, 0);
    owner->sync_at = when;
}

void workload_sync_now(struct workload_state *owner, uint32_t pod, enum pod_transition transition)
{
    (void)pod;
    if (transition != TRANSITION_CREATED)
        workload_sync_at(owner, owner->engine->now);
}

static void sync_now(struct engine *engine, uint32_t workload)
{
    workload_sync_at(&engine->controllers->owners[workload], engine->now);
}

static struct creator creator_of(const struct workload_state *owner)
{
    static const struct retry_rules usual = { .first_delay = 5 * MILLISECOND,
                                              .longest_delay = 1000 * SECOND };
    const struct workload_ops *ops = owner->workload->modelled ? ops_of(owner) : NULL;
    return (struct creator){ owner->id,
                             NONE,
                             owner->workload->gang,
                             owner->workload->namespace,
                             ops && ops->retries.first_delay ? &ops->retries : &usual,
                             sync_now };
}

static void keep_for_later(struct workload_state *owner, const struct pod_order *order)
{
    if (order->task != NONE || order->replaces != NONE)
        vec_push(owner->unfinished, *order);
}

/* Make one API request under the rate limit, and return when its response arrives. */
static usec request(struct workload_state *owner)
{
    struct engine *engine = owner->engine;
    return bucket_take(&work_queue_of(owner)->bucket, engine->now) +
           setting_duration(&engine->run->settings, SET_API_LATENCY);
}

/* Send the next batch of requests, or return false if none are left.  Creations go in batches of 1, 2, 4 and
 * so on, each after the responses to the previous batch, until one is refused.  Deletions all go in the first
 * batch.  Other requests, such as status updates, go once the creations are done. */
static bool send_batch(struct workload_state *owner)
{
    struct engine *engine = owner->engine;
    for (size_t i = owner->creations.len; owner->refused && i > owner->created; owner->creations.len--)
        keep_for_later(owner, &owner->creations.at[--i]);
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

/* If a workload has no modelled controller, podsim only replaces each evicted pod with a copy. */
static void order_copies(struct workload_state *owner)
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
                 (struct pod_order){ work->task, owner->id, work->revision, work->place, work->replaces,
                                     engine->trace->demand.tasks.at[work->task].shape,
                                     keeps_name ? victim->name : owner->workload->name,
                                     keeps_name ? 0 : ++owner->first_of_name->serial });
    }
    owner->unfinished.len = 0;
}

static void begin_sync(struct workload_state *owner)
{
    struct creator creator = creator_of(owner);
    owner->queued = owner->stale = owner->has_more = owner->refused = false;
    owner->created = 0;
    owner->missing = 0;
    owner->batch_size = 1;
    /* The first refusal also changes the status, by adding a condition. */
    owner->resyncs = owner->status_changed || !owner->is_backing_off;
    owner->status_changed = false;
    if (owner->is_backing_off)
        creator_begin_attempt(owner->engine, &creator);
}

/* Each sync that fails doubles the delay before the next retry, whatever set that sync off. */
static void end_sync(struct workload_state *owner)
{
    if (!owner->refused && !owner->is_backing_off)
        return;
    struct creator creator = creator_of(owner);
    bool wants_pods = owner->refused && !owner->deleted && !owner->finished;
    creator_end_attempt(owner->engine, &creator, wants_pods ? MAX(owner->missing, 1) : 0);
    owner->is_backing_off = wants_pods;
    if (wants_pods && (owner->resyncs || owner->status_changed))
        workload_sync_at(owner, owner->engine->now + creator.rules->event_delay);
}

static void start_work(struct work_queue *work_queue, struct workload_state *owners)
{
    while (work_queue->idle_workers > 0 && work_queue->dequeued < work_queue->queue.len) {
        struct workload_state *owner = &owners[work_queue->queue.at[work_queue->dequeued++]];
        begin_sync(owner);
        if (owner->spec && !gang_is_held(owner->engine, owner->workload->gang))
            ops_of(owner)->sync(owner);
        else if (!owner->spec && !owner->deleted)
            order_copies(owner);
        /* A sync that creates or deletes pods also updates the workload's status. */
        owner->other_requests += owner->creations.len + owner->deletions.len > 0;
        owner->missing = MAX(owner->missing, (int32_t)owner->creations.len);
        owner->busy = send_batch(owner);
        work_queue->idle_workers -= owner->busy;
        if (!owner->busy)
            end_sync(owner);
        gang_forget_if_done(owner->engine, owner->workload->gang);
    }
    if (work_queue->dequeued == work_queue->queue.len)
        work_queue->dequeued = work_queue->queue.len = 0;
}

static void enqueue(struct workload_state *owner)
{
    owner->stale = true;
    if (!owner->busy && !owner->queued) {
        owner->queued = true;
        vec_push(work_queue_of(owner)->queue, owner->id);
    }
}

static void continue_work(struct workload_state *owner)
{
    owner->busy = send_batch(owner);
    if (owner->busy)
        return;
    vec_release(owner->creations);
    work_queue_of(owner)->idle_workers++;
    end_sync(owner);
    if (owner->stale || (owner->has_more && !owner->refused))
        enqueue(owner);
    gang_forget_if_done(owner->engine, owner->workload->gang);
}

bool workload_create_pod(struct workload_state *owner, const struct pod_order *order)
{
    struct engine *engine = owner->engine;
    struct creator creator = creator_of(owner);
    uint32_t pod = (uint32_t)engine->run->pods.len;
    if (pod_is_admitted(engine, &creator, order->shape)) {
        pod_create(engine, order);
        creator_count_created(engine, &creator, pod);
        owner->missing--;
        return true;
    }
    keep_for_later(owner, order);
    owner->refused = true;
    if (!owner->busy) /* the pod was created outside a sync, and only a sync starts the back-off */
        workload_sync_at(owner, engine->now);
    return false;
}

static void create(struct workload_state *owner, const struct pod_order *order)
{
    struct engine *engine = owner->engine;
    bool cancelled = order->task != NONE && engine->task_pods[order->task] == TASK_CANCELLED;
    owner->stale |= cancelled;
    if (cancelled || owner->deleted || owner->finished)
        return;
    if (!workload_create_pod(owner, order))
        return;
    const struct workload *workload = owner->workload;
    if (order->task == NONE && order->replaces == NONE && workload->batch &&
        workload->revisions.at[0].tasks.len)
        notes_add(&engine->run->notes, NOTE_GUESS, 1,
                  catalog_full_name(engine->run->catalog, workload->namespace, workload->name).text,
                  "pods of Jobs are not in the recording, so podsim took their run time from a "
                  "podsim/duration annotation or from the Job's other pods");
}

void controllers_handle(struct engine *engine, struct event event)
{
    struct workload_state *owner = &engine->controllers->owners[event.subject];
    if (event.type == EVENT_SYNC) {
        owner->sync = 0;
        enqueue(owner);
    } else if (event.type == EVENT_BATCH) {
        continue_work(owner);
    } else if (event.type == EVENT_CREATE) {
        create(owner, &owner->creations.at[event.detail]);
    } else {
        ops_of(owner)->handle(owner, event);
    }
    start_work(work_queue_of(owner), engine->controllers->owners);
}

static void record_scaling(const struct workload_state *owner)
{
    if (!owner->workload->batch)
        vec_push(owner->engine->run->scalings,
                 (struct run_scaling){ owner->engine->now, owner->id, owner->spec ? owner->replicas : 0 });
}

void controllers_take_step(struct engine *engine, const struct step *step)
{
    struct workload_state *owner = &engine->controllers->owners[step->subject];
    if (owner->workload->cron_run.cron_job && cron_job_holds_back(owner, step))
        return;
    if (step->type == STEP_WORKLOAD_GONE) {
        owner->spec = NULL;
        owner->deleted = true;
        if (owner->workload->modelled && ops_of(owner)->forget)
            ops_of(owner)->forget(owner);
        event_queue_cancel(&engine->event_queue, &owner->sync);
        record_scaling(owner);
        end_sync(owner);
        if (step->orphans)
            pdbs_rescale(engine, owner->id);
        else
            EACH (pod, owner->pods)
                engine_plan(engine, engine->now, EVENT_DELETE, *pod, 0);
        gang_forget_if_done(engine, owner->workload->gang);
        return;
    }
    int32_t replicas = owner->spec && step->keeps_replicas ? owner->replicas : step->workload.replicas;
    bool rescaled = owner->spec && owner->replicas != replicas;
    /* A workload that orphaned its pods when it was deleted may be created again, and adopt them. */
    owner->deleted = false;
    owner->spec = step->workload.spec;
    owner->replicas = replicas;
    owner->revision = step->workload.revision;
    record_scaling(owner);
    if (owner->workload->gang != NONE && !owner->finished)
        gang_request_admission(engine, owner->workload->gang, owner->id);
    if (rescaled || owner->pods.len)
        pdbs_rescale(engine, owner->id);
    controllers_reconsider(engine, owner->id);
}

int32_t controllers_scale(struct engine *engine, uint32_t workload, int32_t replicas)
{
    struct workload_state *owner = &engine->controllers->owners[workload];
    if (!owner->spec)
        return -1;
    int32_t most = ops_of(owner)->most_replicas ? ops_of(owner)->most_replicas(owner) : MOST_REPLICAS;
    owner->replicas = MAX(0, MIN(replicas, most));
    record_scaling(owner);
    pdbs_rescale(engine, workload);
    controllers_reconsider(engine, workload);
    return owner->replicas;
}

void controllers_reconsider(struct engine *engine, uint32_t workload)
{
    struct workload_state *owner = &engine->controllers->owners[workload];
    if (!owner->spec)
        return;
    if (ops_of(owner)->reconfigure)
        ops_of(owner)->reconfigure(owner);
    workload_sync_at(owner, engine->now);
}

bool controllers_may_make_pods(const struct engine *engine, uint32_t workload)
{
    const struct workload_state *owner = &engine->controllers->owners[workload];
    if (owner->deleted || owner->frozen || owner->finished)
        return false;
    return owner->spec || owner->unfinished.len || owner->busy;
}

static void count_pod(struct workload_state *owner, uint32_t pod, enum pod_transition transition)
{
    struct pod_state *pod_states = owner->engine->pod_states.at;
    struct revision_status *status = &owner->revisions[pod_states[pod].revision];
    switch (transition) {
    case TRANSITION_CREATED:
        pod_states[pod].workload_slot = (uint32_t)owner->pods.len;
        vec_push(owner->pods, pod);
        owner->most_pods = MAX(owner->most_pods, owner->pods.len);
        status->present++;
        status->active++;
        break;
    case TRANSITION_AVAILABLE:
        status->available++;
        break;
    case TRANSITION_UNAVAILABLE:
    case TRANSITION_INACTIVE:
        status->active -= transition == TRANSITION_INACTIVE;
        status->available -= pod_states[pod].available;
        pod_states[pod].available = false;
        break;
    case TRANSITION_GONE:
        pod_states[vec_last(owner->pods)].workload_slot = pod_states[pod].workload_slot;
        vec_swap_out(owner->pods, pod_states[pod].workload_slot);
        status->present--;
    }
}

void controllers_observe_status(struct engine *engine, uint32_t pod)
{
    uint32_t workload = pod_row(engine, pod)->workload;
    struct workload_state *owner = workload == NONE ? NULL : &engine->controllers->owners[workload];
    if (!owner)
        return;
    owner->status_changed = true;
    if (owner->is_backing_off)
        workload_sync_at(owner, engine->now + creator_of(owner).rules->event_delay);
}

void controllers_observe(struct engine *engine, uint32_t pod, enum pod_transition transition)
{
    const struct run_pod *row = pod_row(engine, pod);
    if (row->workload == NONE)
        return;
    struct workload_state *owner = &engine->controllers->owners[row->workload];
    count_pod(owner, pod, transition);
    controllers_observe_status(engine, pod);
    owner->evicted -= transition == TRANSITION_CREATED && row->replaces != NONE && owner->evicted > 0;
    if (owner->workload->cron_run.cron_job)
        cron_job_observe(owner);
    bool interrupted = !owner->workload->bare && (removal_is_eviction(row->removal) ||
                                                  (row->outcome == OUTCOME_FAILED && row->started == NEVER));
    if (transition == TRANSITION_INACTIVE) {
        workload_limit_turnover(owner, pod);
        owner->evicted += interrupted;
        if (interrupted)
            workload_keep_work(owner, pod);
    }
    if (owner->spec)
        ops_of(owner)->observe(owner, pod, transition);
    else if (interrupted && transition == (owner->workload->kind == KIND_STATEFUL_SET ? TRANSITION_GONE
                                                                                      : TRANSITION_INACTIVE))
        workload_sync_at(owner, engine->now);
}

void controllers_observe_nodes(struct engine *engine)
{
    EACH (id, engine->controllers->node_followers)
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

int32_t controllers_scale_of(const struct engine *engine, uint32_t workload)
{
    const struct workload_state *owner = &engine->controllers->owners[workload];
    if (owner->spec)
        return owner->replicas;
    return owner->evicted +
           (owner->workload->revisions.len ? workload_active_pods(owner) : owner->revisions->active);
}

int32_t controllers_replicas(const struct engine *engine, uint32_t workload)
{
    const struct workload_state *owner = &engine->controllers->owners[workload];
    return owner->spec ? owner->replicas : -1;
}
