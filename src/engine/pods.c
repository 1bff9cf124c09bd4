/* pods.c - a pod's life cycle: created, bound, started, stopping, ended
 *
 * A pod uses its node's resources from its binding to its end.  kubelet.c decides when it starts and is
 * ready, and work.c when it finishes. */
#include "engine/devices.h"
#include "engine/gang_lifecycle.h"
#include "engine/refused_creators.h"
#include "engine/volumes.h"
#include "model/gpus.h"
#include "model/resize.h"
#include "model/storage/omissions.h"
#include "run/gated_fields.h"

static const struct shape *shape_of(const struct engine *engine, uint32_t pod)
{
    return cluster_pod(engine->cluster, pod)->shape;
}

static void cancel_events(struct engine *engine, uint32_t pod)
{
    struct pod_state *state = pod_edit_state(engine, pod);
    event_queue_cancel(&engine->event_queue, &state->next_stage);
    event_queue_cancel(&engine->event_queue, &state->readiness);
    event_queue_cancel(&engine->event_queue, &state->taint);
}

static void notify_transition(struct engine *engine, uint32_t pod, enum pod_transition transition)
{
    gang_observe(engine, pod, transition);
    controllers_observe(engine, pod, transition);
}

static void end(struct engine *engine, uint32_t pod, enum outcome outcome)
{
    bool was_active = pod_is_active(engine, pod);
    cancel_events(engine, pod);
    pdbs_count(engine, pod, -1);
    kubelet_withdraw(engine, pod);
    quotas_count(engine, pod, false);
    pod_row(engine, pod)->ended = engine->now;
    pod_row(engine, pod)->outcome = outcome;
    engine_publish(engine, (struct change){ .type = CHANGE_POD_GONE, .id = pod });
    if (engine->awaiting_volumes.len && pod_row(engine, pod)->shape->pvcs.len)
        kubelet_retry_starts(engine);
    if (was_active)
        notify_transition(engine, pod, TRANSITION_INACTIVE);
    pdbs_publish(engine);
    notify_transition(engine, pod, TRANSITION_GONE);
    gang_forget_if_done(engine, pod_row(engine, pod)->member.gang);
    vec_push(engine->ended_pods, pod);
}

static void end_as_removed(struct engine *engine, uint32_t pod)
{
    end(engine, pod, removal_is_eviction(pod_row(engine, pod)->removal) ? OUTCOME_EVICTED : OUTCOME_DELETED);
}

/* A pod that outlives its grace period no longer counts towards a quota. */
static void plan_grace_end(struct engine *engine, uint32_t pod, usec gone)
{
    usec grace_end = engine->now + shape_of(engine, pod)->spec->grace;
    if (gone > grace_end && catalog_count(engine->run->catalog, KIND_RESOURCE_QUOTA))
        engine_plan(engine, grace_end, EVENT_GRACE_END, pod, 0);
}

void pod_remove_at(struct engine *engine, uint32_t pod, enum removal removal, usec gone)
{
    struct run_pod *row = pod_row(engine, pod);
    if (row->ended != NEVER)
        return;
    bool was_active = row->stopping == NEVER;
    bool at_once = gone <= engine->now || row->scheduled == NEVER;
    if (was_active) {
        cancel_events(engine, pod);
        pdbs_count(engine, pod, -1);
        kubelet_withdraw(engine, pod);
        row->stopping = engine->now;
        row->removal = removal;
        pdbs_count(engine, pod, 1);
        notify_transition(engine, pod, TRANSITION_INACTIVE);
    }
    if (at_once) {
        end_as_removed(engine, pod);
        return;
    }
    if (was_active) {
        bool is_silent = kubelet_is_silent(engine, row->node);
        pod_edit_state(engine, pod)->stage_is_due = is_silent;
        pod_edit_state(engine, pod)->next_stage =
            engine_plan(engine, is_silent ? NEVER : gone, EVENT_GONE, pod, 0);
        plan_grace_end(engine, pod, is_silent ? NEVER : gone);
    }
    engine_publish(
        engine,
        (struct change){ .type = CHANGE_POD_STOPPING, .id = pod, .value = removal == REMOVAL_PREEMPTION });
    pdbs_publish(engine);
}

void pod_remove_within(struct engine *engine, uint32_t pod, enum removal removal, usec grace)
{
    /* Removing a terminating pod again does not make it stop sooner. */
    usec delay = pod_is_active(engine, pod) ? kubelet_stop_delay(engine, pod, grace) : NEVER;
    pod_remove_at(engine, pod, removal, delay == NEVER ? NEVER : engine->now + delay);
}

void pod_remove(struct engine *engine, uint32_t pod, enum removal removal)
{
    if (pod_row(engine, pod)->ended == NEVER)
        pod_remove_within(engine, pod, removal, shape_of(engine, pod)->spec->grace);
}

static void assign_node(struct engine *engine, uint32_t pod, uint32_t node)
{
    struct run_pod *row = pod_row(engine, pod);
    if (requests_share_gpu(row->shape->spec->requests) && !row->gpu)
        row->gpu = gpu_by_default(engine->cluster, node, row->shape->spec->requests->gpu_milli);
    row->node = node;
    row->scheduled = engine->now;
    row->outcome = OUTCOME_RUNNING;
    volumes_bind_for_pod(engine, row->shape, node);
}

/* The kubelet's admission check.  A pod fails it if its scheduler's view of the node was out of date. */
static bool overfills(const struct cluster *cluster, const struct shape *shape, uint32_t node)
{
    EACH (need, shape->spec->requests->needs) {
        bool managed_elsewhere =
            need->resource >= FIRST_SCALAR && cluster->allocatable[need->resource][node] == 0;
        if (!managed_elsewhere && cluster_spare(cluster, need->resource, node) < 0)
            return true;
    }
    return shape->spec->requests->gpu_milli && gpus_overfull(cluster, node);
}

static bool takes_a_used_port(const struct engine *engine, uint32_t pod, uint32_t node)
{
    const struct cluster *cluster = engine->cluster;
    const struct pod_spec *spec = cluster_pod(cluster, pod)->shape->spec;
    for (size_t i = 0; spec->ports.len && i < cluster->pods_on_node[node].len; i++) {
        uint32_t other = cluster->pods_on_node[node].at[i];
        if (other != pod && host_ports_conflict(settings_release(&engine->run->settings), spec,
                                                cluster_pod(cluster, other)->shape->spec))
            return true;
    }
    return false;
}

static void bind(struct engine *engine, uint32_t pod, uint32_t node)
{
    if (pod_row(engine, pod)->ended != NEVER)
        return;
    if (node == NONE || !engine->cluster->nodes[node] || volumes_were_taken(engine, pod, node) ||
        devices_were_taken(engine, pod)) {
        pod_row(engine, pod)->gpu = 0;
        engine_publish(engine, (struct change){ .type = CHANGE_POD_UNBOUND, .id = pod });
        return;
    }
    if (shape_of(engine, pod)->spec->volumes)
        storage_note_omissions(engine->cluster, shape_of(engine, pod), node, &engine->run->notes);
    assign_node(engine, pod, node);
    gang_count_placed(engine, pod);
    engine_publish(engine,
                   (struct change){
                       .type = CHANGE_POD_BOUND, .id = pod, .node = node, .gpu = pod_row(engine, pod)->gpu });
    devices_publish(engine, pod);
    controllers_observe_status(engine, pod);
    if (overfills(engine->cluster, shape_of(engine, pod), node) || takes_a_used_port(engine, pod, node)) {
        engine->run->conflicts++;
        notes_add(&engine->run->notes, NOTE_WARNING, 1, catalog_node_name(engine->run->catalog, node),
                  "pods failed because their node had no room or host port left, which their scheduler's "
                  "cache did not yet show; check for cache lag or competing schedulers");
        end(engine, pod, OUTCOME_FAILED);
        return;
    }
    node_watch_taints(engine, pod);
    /* If the node was drained while this binding was on its way, drain it again so that the pod is
     * evicted. */
    if (map_get(&engine->last_drained, node) > pod_row(engine, pod)->choice.decided + 1)
        engine_plan(engine, engine->now, EVENT_DRAIN, node, 0);
    kubelet_plan_start(engine, pod);
}

void engine_bind(struct engine *engine, uint32_t pod, uint32_t node, struct choice choice, usec when)
{
    pod_row(engine, pod)->choice = choice;
    prefetch_for_binding(engine, node);
    engine_plan(engine, when, EVENT_BIND, pod, node);
}

void engine_preempt(struct engine *engine, uint32_t victim, uint32_t preemptor, usec when)
{
    engine_plan(engine, when, EVENT_PREEMPT, victim, preemptor);
}

void engine_reclaim(struct engine *engine, uint32_t victim, uint32_t reclaimer, usec when)
{
    engine_plan(engine, when, EVENT_RECLAIM, victim, reclaimer);
}

static struct membership membership_of(const struct demand *demand, const struct pod_order *order)
{
    if (order->task != NONE)
        return demand->tasks.at[order->task].member;
    const struct workload *workload = &demand->workloads.at[order->workload];
    return (struct membership){ workload->gang, workload->revisions.at[order->revision].part };
}

/* `bound_node` is the node that the pod is already on, or NONE if the pod needs a scheduler. */
static uint32_t add(struct engine *engine, const struct pod_order *order, usec created, uint32_t bound_node)
{
    struct membership member = membership_of(&engine->trace->demand, order);
    gang_request_admission(engine, member.gang, order->workload);
    uint32_t pod = run_add_pod(engine->run, order->shape->namespace, order->name, order->serial, created);
    if (pod == MOST_REPLICAS)
        run_fail(
            engine->run,
            "the run has made over %d pods, which is the most that it can hold; end it sooner with --until",
            MOST_REPLICAS);
    struct run_pod *row = pod_row(engine, pod);
    const struct shape *updated = task_shapes_find(&engine->task_shapes, engine->task_pods, order->task);
    row->shape =
        updated && order->shape == engine->trace->demand.tasks.at[order->task].shape ? updated : order->shape;
    if (row->shape->without_gated_field && bound_node == NONE)
        row->shape = drop_gated_fields(engine->run, row->shape);
    row->workload = order->workload;
    row->member = member;
    if (order->replaces != NONE)
        run_edit_extras(engine->run, row)->replaces = order->replaces;
    row->already_on_node = bound_node != NONE;
    if (order->workload != NONE &&
        engine->trace->demand.workloads.at[order->workload].kind == KIND_DAEMON_SET)
        run_edit_extras(engine->run, row)->only_node = order->place;
    pod_states_add(engine, pod, (struct pod_origin){ order->task, order->revision, order->place });
    if (order->task != NONE)
        engine->task_pods[order->task] = pod;
    run_charge(engine->run, pod, because(CAUSE_UNOBSERVED), engine->now);
    gang_add_pod(engine, pod);
    if (row->already_on_node) {
        assign_node(engine, pod, bound_node);
        devices_adopt(engine, pod);
    }
    if (row->gpu)
        notes_add(&engine->run->notes, NOTE_GUESS, 1, catalog_text(engine->run->catalog, order->name),
                  "pods that were already on a node share a GPU, but the input does not say which; podsim "
                  "put each on the fullest GPU that had room");
    engine_publish(engine,
                   (struct change){ .type = row->already_on_node ? CHANGE_POD_FOUND : CHANGE_POD_CREATED,
                                    .id = pod,
                                    .node = row->already_on_node ? bound_node : row->extras->only_node,
                                    .gpu = row->gpu,
                                    .shape = row->shape,
                                    .identity = run_pod_identity(engine->run, row) });
    if (bound_node != NONE)
        devices_publish(engine, pod);
    quotas_count(engine, pod, true);
    pdbs_count(engine, pod, 1);
    controllers_observe(engine, pod, TRANSITION_CREATED);
    pdbs_publish(engine);
    reservations_offer(engine, pod);
    if (order->shape->pvcs.len)
        volumes_bind_immediate(engine);
    return pod;
}

void pod_create(struct engine *engine, const struct pod_order *order)
{
    add(engine, order, engine->now, NONE);
}

void pod_create_on(struct engine *engine, uint32_t node, const struct pod_order *order)
{
    kubelet_plan_start(engine, add(engine, order, engine->now, node));
}

static struct pod_order order_for_task(const struct task *task, uint32_t index)
{
    return (struct pod_order){ index, task->workload, task->revision, task->place,
                               NONE,  task->shape,    task->name,     0 };
}

static void arrive_again(struct engine *engine, uint32_t task);

/* Whoever created a recorded pod is assumed to retry as a Job's controller does. */
static struct creator creator_of(const struct engine *engine, uint32_t index)
{
    static const struct retry_rules usual = { .first_delay = SECOND, .longest_delay = MINUTE };
    static const struct retry_rules never = { .first_delay = NEVER };
    const struct task *task = &engine->trace->demand.tasks.at[index];
    return (struct creator){ task->workload,
                             index,
                             task->member.gang,
                             task->shape->namespace,
                             task->creation == CREATION_ONCE ? &never : &usual,
                             arrive_again };
}

static void arrive_pending(struct engine *engine, uint32_t index, usec created)
{
    const struct task *task = &engine->trace->demand.tasks.at[index];
    struct pod_order order = order_for_task(task, index);
    struct creator creator = creator_of(engine, index);
    creator_begin_attempt(engine, &creator);
    bool admitted = task->creation == CREATION_PAST || pod_is_admitted(engine, &creator, order.shape);
    if (admitted)
        creator_count_created(engine, &creator, add(engine, &order, created, NONE));
    creator_end_attempt(engine, &creator, !admitted);
}

static void arrive_again(struct engine *engine, uint32_t task)
{
    arrive_pending(engine, task, engine->now);
}

void pod_cancel(struct engine *engine, uint32_t task)
{
    struct creator creator = creator_of(engine, task);
    engine->task_pods[task] = TASK_CANCELLED;
    creator_end_attempt(engine, &creator, 0);
}

void pod_arrive(struct engine *engine, uint32_t index)
{
    const struct task *task = &engine->trace->demand.tasks.at[index];
    if (task->node == NONE || (engine->options.reschedule && !task->is_static)) {
        /* A snapshot starts now, so the time for which it shows a pod as Pending does not count. */
        bool starts_now = task->node != NONE || engine->trace->starts_at_snapshot;
        arrive_pending(engine, index, starts_now ? engine->now : task->created);
        return;
    }
    struct pod_order order = order_for_task(task, index);
    uint32_t pod = add(engine, &order, task->bound <= 0 && task->created < 0 ? 0 : task->created, task->node);
    if (task->pinned && engine->cluster->nodes[task->node] &&
        overfills(engine->cluster, task->shape, task->node)) {
        engine->run->conflicts++;
        notes_add(&engine->run->notes, NOTE_WARNING, 1, catalog_text(engine->run->catalog, task->name),
                  "pods set spec.nodeName to a node without room for them, so the kubelet rejects them; name "
                  "another node, or leave spec.nodeName out");
        end(engine, pod, OUTCOME_FAILED);
        return;
    }
    node_watch_taints(engine, pod);
    kubelet_adopt(engine, pod);
}

void pod_update(struct engine *engine, uint32_t pod, const struct shape *shape)
{
    bool in_quotas = pod_state(engine, pod)->in_quotas;
    shape = drop_gated_fields(engine->run, shape);
    pdbs_count(engine, pod, -1);
    quotas_count(engine, pod, false);
    engine_publish(
        engine, (struct change){ .type = CHANGE_POD_UPDATED, .id = pod, .shape = pod_mutate(engine, shape) });
    quotas_count(engine, pod, in_quotas);
    pdbs_count(engine, pod, 1);
    pdbs_publish(engine);
}

static void finish(struct engine *engine, uint32_t pod)
{
    uint32_t task = pod_origin(engine, pod)->task;
    if (engine->now < pod_state(engine, pod)->work.ends)
        end(engine, pod, OUTCOME_FAILED);
    else
        end(engine, pod, task == NONE ? OUTCOME_SUCCEEDED : engine->trace->demand.tasks.at[task].ending);
}

void pod_handle(struct engine *engine, struct event event)
{
    uint32_t pod = event.subject;
    if (event.type == EVENT_FINISH || event.type == EVENT_GONE) {
        pod_edit_state(engine, pod)->next_stage = 0;
        if (kubelet_defers(engine, event))
            return;
    }
    switch (event.type) {
    case EVENT_BIND:
        bind(engine, pod, event.detail);
        break;

    case EVENT_FINISH:
        finish(engine, pod);
        break;
    case EVENT_GONE:
        end_as_removed(engine, pod);
        break;
    case EVENT_GRACE_END:
        quotas_count(engine, pod, false);
        break;
    case EVENT_DELETE:
        pod_remove(engine, pod, REMOVAL_CONTROLLER);
        break;
    case EVENT_PREEMPT:
    case EVENT_RECLAIM:
        if (pod_is_active(engine, pod))
            run_edit_extras(engine->run, pod_row(engine, pod))->evictor = event.detail;
        pod_remove(engine, pod, event.type == EVENT_PREEMPT ? REMOVAL_PREEMPTION : REMOVAL_RECLAIM);
        break;
    default:
        pod_edit_state(engine, pod)->taint = 0;
        pod_remove(engine, pod, REMOVAL_NODE_LOST);
    }
}
