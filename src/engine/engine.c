/* engine.c - the main loop
 *
 * At each instant it takes the demand's steps first, then handles events, and then wakes controllers. */
#include "engine/engine.h"
#include "base/hash.h"
#include "engine/actions.h"
#include "engine/refused_creators.h"
#include "engine/volumes.h"
#include "engine/workloads/controllers.h"
#include "model/resize.h"

/* Once nothing more can change, schedulers may retry for this long, so that waits end with their true
 * causes. */
#define LAST_RETRIES (10 * MINUTE)

enum { PROGRESS_EVERY = 1 << 16 };

struct engine *engine_create(const struct trace *trace, const struct settings *settings,
                             const struct replay_options *options)
{
    struct engine *engine = NEW(struct engine, 1);
    bool stale = options->views_lag || setting_duration(settings, SET_CACHE_LAG) ||
                 setting_flag(settings, SET_MISS_NODE_CHANGES);
    engine->trace = trace;
    engine->options = *options;
    engine->horizon = options->until != NEVER ? options->until : trace->end;
    engine->run = run_create(trace, settings);
    run_open_catalog(engine->run);
    engine->run->seed = setting_flag(settings, SET_TIES_BY_NAME) ? SEED_BY_NAME : options->seed;
    engine->cluster = cluster_create(engine->run->catalog, trace->demand.pvcs.at,
                                     stale ? TOPOLOGY_COUNTS_KEPT : TOPOLOGY_COUNTS_NONE);
    engine->task_pods = NEW(uint32_t, trace->demand.tasks.len);
    memset(engine->task_pods, 0xff, trace->demand.tasks.len * sizeof(uint32_t));
    engine->controllers = controllers_create(engine);
    gangs_create(engine);
    engine->pdbs = pdbs_create();
    engine->quota_accounts.unseen = &engine->trace->demand.unseen_quota_use;
    engine->refused_creators = refused_creators_create();
    return engine;
}

void engine_add_scheduler(struct engine *engine, struct scheduler *scheduler)
{
    vec_push(engine->informers,
             (struct informer){ .controller = &scheduler->controller, .scheduler = scheduler });
}

void engine_add_controller(struct engine *engine, struct controller *controller)
{
    vec_push(engine->informers, (struct informer){ .controller = controller });
    engine->mutates_pods |= controller->ops->mutate_pod != NULL;
}

usec engine_now(const struct engine *engine)
{
    return engine->now;
}

struct run *engine_run(struct engine *engine)
{
    return engine->run;
}

struct cluster *engine_truth(struct engine *engine)
{
    return engine->cluster;
}

static void change_object(struct engine *engine, const struct object *object, bool put)
{
    if (object->kind == KIND_NODE)
        (put ? node_put : node_drop)(engine, object);
    else if (object->kind == KIND_PDB && put)
        pdb_put(engine, object);
    else if (object->kind == KIND_RESOURCE_QUOTA)
        quota_change(engine, object, put);
    else
        engine_publish(engine, (struct change){ .type = put ? CHANGE_PUT : CHANGE_DROP, .object = object });
    if (object->kind == KIND_PDB)
        node_retry_drains(engine);
    volumes_bind_immediate(engine);
}

static const struct object *mutated(struct engine *engine, const struct object *object)
{
    EACH (informer, engine->informers)
        if (informer->controller->ops->mutate_object)
            object = informer->controller->ops->mutate_object(informer->controller, object);
    return object;
}

void engine_put_object(struct engine *engine, const struct object *object)
{
    change_object(engine, object, true);
}

void engine_drop_object(struct engine *engine, enum kind kind, uint32_t id)
{
    if (cluster_object(engine->cluster, kind, id))
        change_object(engine, cluster_object(engine->cluster, kind, id), false);
}

void engine_end_demand(struct engine *engine)
{
    engine->next_step = engine->trace->demand.steps.len;
    engine->horizon = engine->options.until != NEVER ? engine->options.until : engine->now;
}

static void change_task(struct engine *engine, const struct step *step)
{
    uint32_t pod = engine->task_pods[step->subject];
    bool is_alive = pod < TASK_CANCELLED && pod_row(engine, pod)->ended == NEVER;
    if (step->type == STEP_UPDATE)
        task_shapes_update(&engine->task_shapes, &engine->trace->demand, step);
    if (step->type == STEP_UPDATE && is_alive)
        pod_update(engine, pod, step->shape);
    if (step->type == STEP_DELETE && is_alive)
        pod_remove_at(engine, pod, REMOVAL_USER, step->gone);
    if (step->type == STEP_DELETE)
        pod_cancel(engine, step->subject);
}

static void take_step(struct engine *engine, const struct step *step)
{
    EACH (informer, engine->informers)
        if (informer->controller->ops->overrules &&
            informer->controller->ops->overrules(informer->controller, step))
            return;
    engine->run->node_costs.recorded_actions += step->by_autoscaler;
    switch (step->type) {
    case STEP_PUT:
        change_object(engine, mutated(engine, step->object), true);
        break;
    case STEP_DROP:
        change_object(engine, step->object, false);
        break;
    case STEP_WORKLOAD:
    case STEP_WORKLOAD_GONE:
        controllers_take_step(engine, step);
        break;
    case STEP_ARRIVE:
        pod_arrive(engine, step->subject);
        break;
    case STEP_UPDATE:
    case STEP_DELETE:
        change_task(engine, step);
        break;
    case STEP_DRAIN:
        node_drain(engine, step->subject);
    }
}

static void handle(struct engine *engine, struct event event)
{
    switch (event.type) {
    case EVENT_BIND:
    case EVENT_FINISH:
    case EVENT_GONE:
    case EVENT_GRACE_END:
    case EVENT_DELETE:
    case EVENT_PREEMPT:
    case EVENT_RECLAIM:
    case EVENT_TAINTED:
        pod_handle(engine, event);
        break;
    case EVENT_START:
    case EVENT_READY:
    case EVENT_AVAILABLE:
        kubelet_handle(engine, event);
        break;
    case EVENT_DRAIN:
        node_retry_drain(engine, event.subject);
        break;
    case EVENT_RETRY:
        refused_creators_handle(engine, event);
        break;
    case EVENT_SYNC:
    case EVENT_CREATE:
    case EVENT_BATCH:
    case EVENT_TASK_DUE:
    case EVENT_DEADLINE:
        controllers_handle(engine, event);
        break;
    case EVENT_ADMIT:
    case EVENT_SUSPEND:
        gang_handle(engine, event);
        break;
    case EVENT_DELIVER:
    case EVENT_RESYNC:
        informer_handle(engine, event);
        break;
    case EVENT_TIMER:
        timer_handle_event(engine, event);
    }
}

static struct controller *first_to_wake(const struct engine *engine)
{
    struct controller *first = engine->informers.at[0].controller;
    EACH (informer, engine->informers)
        if (informer->controller->wake_at < first->wake_at)
            first = informer->controller;
    return first;
}

static usec next_step_time(const struct engine *engine)
{
    const struct demand *demand = &engine->trace->demand;
    return engine->next_step < demand->steps.len ? demand->steps.at[engine->next_step].time : NEVER;
}

usec engine_quiet_until(struct engine *engine, const struct controller *caller)
{
    usec until = MIN(next_step_time(engine), event_queue_next(&engine->event_queue));
    if (until == NEVER)
        return engine->now;
    EACH (informer, engine->informers)
        if (informer->controller != caller)
            until = MIN(until, informer->controller->wake_at);
    return MIN(until, engine->options.until);
}

/* The controller that last had work is asked first, as a scheduler's answer may cost a search of its queue.
 */
static bool any_has_work(const struct engine *engine, size_t *last_busy)
{
    for (size_t asked = 0; asked < engine->informers.len; asked++) {
        struct controller *controller = engine->informers.at[*last_busy].controller;
        if (controller->ops->has_work && controller->ops->has_work(controller))
            return true;
        *last_busy = (*last_busy + 1) % engine->informers.len;
    }
    return false;
}

static void show_progress(const struct engine *engine)
{
    const struct replay_options *options = &engine->options;
    usec now = engine->now;
    progress_report(&options->progress, "replaying",
                    (double)now / (double)MAX(engine->horizon, now + now / 20 + 1));
    if (options->watcher.on_progress)
        options->watcher.on_progress(options->watcher.context, engine->run);
}

/* A cause is recorded only with some duration.  The reports on outages and drains need one for every pod that
 * is left Pending. */
static bool ends_with_refusal(const struct engine *engine)
{
    EACH (pod, engine->run->pods)
        if (pod->outcome == OUTCOME_PENDING && pod->attempts && pod->accounted_to == engine->now)
            return true;
    return false;
}

/* Return true if the run stopped because nothing more could happen. */
static bool run_clock(struct engine *engine)
{
    const struct demand *demand = &engine->trace->demand;
    usec until = engine->options.until;
    usec settled_at = NEVER;
    size_t last_busy = 0;
    for (size_t turns = 1; !engine->run->failed; turns++) {
        struct controller *controller = first_to_wake(engine);
        usec step_at = next_step_time(engine);
        usec event_at = event_queue_next(&engine->event_queue);
        if (engine->event_queue.is_new)
            prefetch_for_nearing_events(engine);
        usec next = MIN(MIN(step_at, event_at), controller->wake_at);
        if (MIN(step_at, event_at) != NEVER)
            settled_at = NEVER;
        else if (settled_at == NEVER && !any_has_work(engine, &last_busy))
            settled_at = engine->now;
        if (next == NEVER || next > until ||
            (settled_at != NEVER && next > MIN(engine->horizon, settled_at + LAST_RETRIES)))
            break;
        if (next > 10 * LONGEST) {
            notes_add(&engine->run->notes, NOTE_WARNING, 1, "",
                      "runs were stopped after 1,000 simulated years, because they had not ended by "
                      "themselves; set an end with --until");
            break;
        }
        engine->now = engine->run->now = next;
        if (step_at == next)
            take_step(engine, &demand->steps.at[engine->next_step++]);
        else if (event_at == next)
            handle(engine, event_queue_pop(&engine->event_queue));
        else
            controller->ops->wake(controller);
        if (turns % PROGRESS_EVERY == 0)
            show_progress(engine);
    }
    if (until == NEVER && (engine_has_outages(engine) || demand->drain_requests.len) &&
        ends_with_refusal(engine))
        engine->now += MILLISECOND;
    engine->now = engine->run->end = MAX(engine->now, engine->horizon);
    return settled_at != NEVER;
}

/* Give a cause to the waits that no scheduler accounted for.  Either no scheduler takes the pod, or the pod
 * had not yet reached its scheduler's view. */
static void charge_unseen_waits(struct engine *engine)
{
    for (uint32_t pod = 0; pod < engine->run->pods.len; pod++) {
        const struct run_pod *row = pod_row(engine, pod);
        if (row->accounted_to == run_wait_end(engine->run, row))
            continue;
        bool taken = engine_schedules(engine, row->shape);
        run_charge(engine->run, pod, because(taken ? CAUSE_STALE_CACHE : CAUSE_NO_SCHEDULER), NEVER);
    }
}

/* Fail a run that is bound to reach the limit on pods, before it takes the time and memory to get there. */
static void refuse_too_many_pods(struct engine *engine)
{
    const struct demand *demand = &engine->trace->demand;
    int32_t *most = NEW(int32_t, demand->workloads.len);
    int64_t total = 0;
    EACH (step, demand->steps) {
        if (step->type != STEP_WORKLOAD || step->time > engine->options.until)
            continue;
        const struct workload *workload = &demand->workloads.at[step->subject];
        int32_t pods = step->workload.replicas;
        if (workload->batch)
            pods = engine->options.until == NEVER ? workload->size : MIN(pods, workload->size);
        total += MAX(0, pods - most[step->subject]);
        most[step->subject] = MAX(most[step->subject], pods);
    }
    free(most);
    if (total > MOST_REPLICAS)
        run_fail(engine->run,
                 "the workloads ask for %lld pods in all, and a run can hold %d; use fewer or smaller "
                 "workloads, or end the run sooner with --until",
                 (long long)total, MOST_REPLICAS);
}

struct run *engine_replay(struct engine *engine)
{
    struct run *run = engine->run;
    refuse_too_many_pods(engine);
    struct prefault *prefault = run->failed ? NULL : prefault_arrays_by_pod(engine);
    gangs_finish(engine, run_clock(engine));
    prefault_stop(prefault);
    node_report_drains(engine);
    kubelets_finish(engine);
    refused_creators_finish(engine);
    controllers_finish(engine);
    EACH (informer, engine->informers)
        if (informer->controller->ops->finish)
            informer->controller->ops->finish(informer->controller);
    charge_unseen_waits(engine);
    EACH (informer, engine->informers)
        informer_release(informer);
    vec_release(engine->informers);
    controllers_destroy(engine);
    pdbs_destroy(engine->pdbs);
    reservations_destroy(engine->reservations);
    cluster_destroy(engine->cluster);
    event_queue_release(&engine->event_queue);
    timers_release(engine);
    quota_accounts_release(&engine->quota_accounts);
    map_release(&engine->silent_nodes);
    vec_release(engine->awaiting_volumes);
    map_release(&engine->drain_starts);
    vec_release(engine->pod_states);
    map_release(&engine->drains);
    map_release(&engine->last_drained);
    map_release(&engine->drain_causes);
    map_release(&engine->cordons);
    map_release(&engine->task_shapes);
    map_release(&engine->entitlements);
    free(engine->gangs);
    free(engine->task_pods);
    free(engine);
    run_close_catalog(run);
    return run;
}
