/* kubelet.c - pods on a node start, become ready and stop, each at its own workload's pace
 *
 * All three take the kubelet's word.  While a node is silent, whatever falls due is kept until the node
 * returns. */
#include "engine/actions.h"
#include "engine/gang_lifecycle.h"
#include "engine/volumes.h"

static const struct pod_delays *known_delays(const struct engine *engine, uint32_t pod)
{
    const struct demand *demand = &engine->trace->demand;
    uint32_t revision = pod_origin(engine, pod)->revision;
    const struct task *task = demand->has_delays ? engine_pod_task(engine, pod) : NULL;
    if (!demand->has_delays || (task && task->delays && task->revision == revision))
        return task ? task->delays : NULL;
    uint32_t owner = pod_row(engine, pod)->workload;
    const struct workload *workload = owner == NONE ? NULL : &demand->workloads.at[owner];
    return workload && revision < workload->revisions.len ? workload->revisions.at[revision].delays : NULL;
}

static void count_guess(struct engine *engine, uint32_t pod, enum pod_delay delay)
{
    static const char *const guesses[POD_DELAYS] = {
        "pods' time to start is guessed from their init containers; give a snapshot or a log of such pods, "
        "or set podsim/start-delay",
        "pods' time to become ready is guessed from their probes; give a snapshot or a log of such pods, or "
        "set podsim/ready-delay",
        "pods' time to stop is guessed from their grace period or preStop hook; give a log of such pods, or "
        "set podsim/stop-delay",
    };
    const struct run_pod *row = pod_row(engine, pod);
    sym name = row->workload == NONE ? row->name : engine->trace->demand.workloads.at[row->workload].name;
    notes_add(&engine->run->notes, NOTE_GUESS, 1,
              catalog_full_name(engine->run->catalog, row->namespace, name).text, guesses[delay]);
}

/* A setting that the user gave comes first, then the workload's own delay, then a guess from the spec, and
 * then the setting's measured or default value. */
static usec delay_of(struct engine *engine, uint32_t pod, enum pod_delay delay)
{
    static const enum setting keys[POD_DELAYS] = { SET_START_DELAY, SET_READY_DELAY, SET_STOP_DELAY };
    usec usual = setting_duration(&engine->run->settings, keys[delay]);
    const struct pod_delays *known = known_delays(engine, pod);
    usec own = known ? known->of[delay] : UNKNOWN_DELAY;
    usec guess = pod_row(engine, pod)->shape->spec->guessed_delays.of[delay];
    if (own == NEVER)
        return NEVER;
    if (engine->run->settings.origin[keys[delay]] >= FROM_POLICY ||
        (own == UNKNOWN_DELAY && guess == UNKNOWN_DELAY))
        return usual;
    if (own != UNKNOWN_DELAY)
        return own;
    count_guess(engine, pod, delay);
    return usual + guess;
}

static usec after(usec time, usec delay)
{
    return delay == NEVER ? NEVER : time + delay;
}

bool kubelet_is_silent(const struct engine *engine, uint32_t node)
{
    return map_get(&engine->silent_nodes, node);
}

static bool has_taint(const struct engine *engine, const struct object *node, const char *key)
{
    return node && node->node->taints.len &&
           node_has_taint(node, symbols_find(&engine->run->catalog->symbols, key));
}

static void become_available(struct engine *engine, uint32_t pod)
{
    pod_edit_state(engine, pod)->available = true;
    controllers_observe(engine, pod, TRANSITION_AVAILABLE);
}

/* Call this between the two calls of pdbs_count. */
static void set_ready(struct engine *engine, uint32_t pod, bool ready)
{
    struct pod_state *state = pod_edit_state(engine, pod);
    gang_of_pod(engine, pod)->state.ready += ready - state->ready;
    state->ready = ready;
    if (ready && pod_row(engine, pod)->ready == NEVER)
        pod_row(engine, pod)->ready = engine->now;
}

static void plan_availability(struct engine *engine, uint32_t pod, usec ready_since)
{
    /* The controller counts from the time in the pod's condition, which is in whole seconds. */
    usec origin = engine->trace->origin;
    usec available = round_down(origin + ready_since, SECOND) - origin + controllers_min_ready(engine, pod);
    if (available <= engine->now)
        become_available(engine, pod);
    else
        pod_edit_state(engine, pod)->readiness = engine_plan(engine, available, EVENT_AVAILABLE, pod, 0);
}

static void change_readiness(struct engine *engine, uint32_t pod, bool ready)
{
    struct pod_state *state = pod_edit_state(engine, pod);
    if (pod_row(engine, pod)->ready != NEVER)
        vec_push(engine->run->readiness_changes, (struct run_readiness){ engine->now, pod, ready });
    event_queue_cancel(&engine->event_queue, &state->readiness);
    pdbs_count(engine, pod, -1);
    set_ready(engine, pod, ready);
    pdbs_count(engine, pod, 1);
    pdbs_publish(engine);
    EACH (informer, engine->informers)
        if (informer->controller->ops->observe_readiness)
            informer->controller->ops->observe_readiness(informer->controller, pod);
    if (ready)
        plan_availability(engine, pod, engine->now);
    else if (state->available)
        controllers_observe(engine, pod, TRANSITION_UNAVAILABLE);
}

void kubelet_withdraw(struct engine *engine, uint32_t pod)
{
    set_ready(engine, pod, false);
}

/* A pod that the input shows on its node becomes ready when the input says. */
static usec ready_time(struct engine *engine, uint32_t pod, usec started)
{
    const struct task *task = pod_row(engine, pod)->already_on_node ? engine_pod_task(engine, pod) : NULL;
    if (task && task->node != NONE && (task->ready != NEVER || task->is_stuck))
        return MAX(task->ready, started);
    return after(started, delay_of(engine, pod, DELAY_READY));
}

void kubelet_start(struct engine *engine, uint32_t pod, usec since)
{
    usec ready_at = ready_time(engine, pod, since);
    bool is_ready = ready_at <= engine->now && !kubelet_is_silent(engine, pod_row(engine, pod)->node);
    pdbs_count(engine, pod, -1);
    pod_row(engine, pod)->started = engine->now;
    set_ready(engine, pod, is_ready);
    pdbs_count(engine, pod, 1);
    work_start(engine, pod, since);
    engine_publish(engine, (struct change){ .type = CHANGE_POD_STARTED,
                                            .id = pod,
                                            .value = round_down(engine->trace->origin + since, SECOND) });
    pdbs_publish(engine);
    controllers_observe_status(engine, pod);
    if (is_ready)
        plan_availability(engine, pod, ready_at);
    else
        pod_edit_state(engine, pod)->readiness = engine_plan(engine, ready_at, EVENT_READY, pod, 0);
}

void kubelet_plan_start(struct engine *engine, uint32_t pod)
{
    struct pod_state *state = pod_edit_state(engine, pod);
    state->stage_is_due = kubelet_is_silent(engine, pod_row(engine, pod)->node);
    if (!state->stage_is_due && volumes_are_held_by_silent_node(engine, pod)) {
        vec_push(engine->awaiting_volumes, pod);
        return;
    }
    usec delay = state->stage_is_due ? NEVER : delay_of(engine, pod, DELAY_START);
    if (delay)
        state->next_stage = engine_plan(engine, after(engine->now, delay), EVENT_START, pod, 0);
    else
        kubelet_start(engine, pod, engine->now);
}

void kubelet_retry_starts(struct engine *engine)
{
    size_t kept = 0;
    EACH (pod, engine->awaiting_volumes) {
        if (!pod_is_active(engine, *pod))
            continue;
        if (volumes_are_held_by_silent_node(engine, *pod))
            engine->awaiting_volumes.at[kept++] = *pod;
        else
            pod_edit_state(engine, *pod)->next_stage = engine_plan(
                engine, after(engine->now, delay_of(engine, *pod, DELAY_START)), EVENT_START, *pod, 0);
    }
    engine->awaiting_volumes.len = kept;
}

bool engine_pod_awaits_volume(const struct engine *engine, uint32_t pod)
{
    return pod_row(engine, pod)->started == NEVER && volumes_are_held_by_silent_node(engine, pod);
}

bool engine_pod_is_starting(const struct engine *engine, uint32_t pod)
{
    const struct pod_state *state = pod_state(engine, pod);
    return pod_is_active(engine, pod) && !state->ready &&
           (pod_row(engine, pod)->started == NEVER ? state->next_stage : state->readiness);
}

void kubelet_adopt(struct engine *engine, uint32_t pod)
{
    const struct task *task = engine_pod_task(engine, pod);
    if (task->started <= engine->now)
        kubelet_start(engine, pod, task->started);
    else if (task->started != NEVER)
        pod_edit_state(engine, pod)->next_stage = engine_plan(engine, task->started, EVENT_START, pod, 0);
    else if (!task->is_stuck)
        kubelet_plan_start(engine, pod);
}

usec kubelet_stop_delay(struct engine *engine, uint32_t pod, usec grace)
{
    const struct run_pod *row = pod_row(engine, pod);
    if (grace == 0 || row->node == NONE)
        return 0;
    if (kubelet_is_silent(engine, row->node))
        return has_taint(engine, engine->cluster->nodes[row->node], OUT_OF_SERVICE_TAINT) ? 0 : NEVER;
    /* A pod whose containers have not started has nothing to shut down. */
    usec delay = row->started == NEVER ? setting_duration(&engine->run->settings, SET_STOP_DELAY)
                                       : delay_of(engine, pod, DELAY_STOP);
    return MIN(delay, grace);
}

bool kubelet_defers(struct engine *engine, struct event event)
{
    struct pod_state *state = pod_edit_state(engine, event.subject);
    if (event.type == EVENT_AVAILABLE || !kubelet_is_silent(engine, pod_row(engine, event.subject)->node))
        return false;
    *(event.type == EVENT_READY ? &state->readiness_is_due : &state->stage_is_due) = true;
    if (event.type == EVENT_GONE)
        engine_plan(engine,
                    pod_row(engine, event.subject)->stopping +
                        pod_row(engine, event.subject)->shape->spec->grace,
                    EVENT_GRACE_END, event.subject, 0);
    return true;
}

void kubelet_handle(struct engine *engine, struct event event)
{
    struct pod_state *state = pod_edit_state(engine, event.subject);
    *(event.type == EVENT_START ? &state->next_stage : &state->readiness) = 0;
    if (kubelet_defers(engine, event))
        return;
    if (event.type == EVENT_START)
        kubelet_start(engine, event.subject, engine->now);
    else if (event.type == EVENT_READY)
        change_readiness(engine, event.subject, true);
    else
        become_available(engine, event.subject);
}

/* Do what fell due while the pod's node was silent, or not ready. */
static void catch_up(struct engine *engine, uint32_t pod)
{
    struct pod_state *state = pod_edit_state(engine, pod);
    const struct run_pod *row = pod_row(engine, pod);
    bool stage_is_due = state->stage_is_due;
    if (state->readiness_is_due && pod_is_active(engine, pod))
        state->readiness = engine_plan(engine, engine->now, EVENT_READY, pod, 0);
    state->stage_is_due = state->readiness_is_due = false;
    if (!stage_is_due || state->next_stage)
        return;
    if (row->stopping != NEVER)
        state->next_stage =
            engine_plan(engine, engine->now + kubelet_stop_delay(engine, pod, row->shape->spec->grace),
                        EVENT_GONE, pod, 0);
    else if (row->started == NEVER)
        kubelet_plan_start(engine, pod);
    else if (state->work.advancing)
        state->next_stage = engine_plan(engine, engine->now, EVENT_FINISH, pod, 0);
}

void engine_silence_node(struct engine *engine, uint32_t node, bool silent)
{
    if (!engine->cluster->nodes[node])
        return;
    map_set(&engine->silent_nodes, node, silent);
    index_vec pods = silent ? (index_vec){ 0 } : node_pods(engine, node);
    EACH (pod, pods)
        catch_up(engine, *pod);
    vec_release(pods);
}

static bool is_down(const struct engine *engine, const struct object *node)
{
    return has_taint(engine, node, UNREACHABLE_TAINT) || has_taint(engine, node, NOT_READY_TAINT);
}

/* The node lifecycle controller marks the pods of a node that is not ready as unready.  The pod garbage
 * collector removes the terminating pods of one that is out of service. */
void kubelet_follow_taints(struct engine *engine, const struct object *before, const struct object *node)
{
    bool unreachable = has_taint(engine, node, UNREACHABLE_TAINT);
    bool goes_down = is_down(engine, node) && !is_down(engine, before);
    bool comes_up = !is_down(engine, node) && is_down(engine, before);
    bool out_of_service = is_down(engine, node) && has_taint(engine, node, OUT_OF_SERVICE_TAINT);
    if (unreachable != has_taint(engine, before, UNREACHABLE_TAINT) || comes_up)
        engine_silence_node(engine, node->id, unreachable);
    if (!goes_down && !out_of_service)
        return;
    index_vec pods = node_pods(engine, node->id);
    EACH (pod, pods) {
        if (goes_down && pod_state(engine, *pod)->ready) {
            pod_edit_state(engine, *pod)->readiness_is_due = true;
            change_readiness(engine, *pod, false);
        }
        if (out_of_service && !pod_is_active(engine, *pod))
            pod_remove_at(engine, *pod, REMOVAL_NODE_LOST, engine->now);
    }
    vec_release(pods);
    node_retry_drains(engine);
}

/* A terminating pod on a silent node never ends, but its fate is settled. */
void kubelets_finish(struct engine *engine)
{
    EACH (slot, engine->silent_nodes) {
        if (!slot->value)
            continue;
        EACH (pod, engine->cluster->pods_on_node[slot->key]) {
            struct run_pod *row = pod_row(engine, *pod);
            row->on_silent_node = !engine_stays_on_node(engine, *pod);
            if (row->stopping != NEVER)
                row->outcome = removal_is_eviction(row->removal) ? OUTCOME_EVICTED : OUTCOME_DELETED;
        }
    }
}
