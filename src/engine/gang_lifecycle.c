/* gang_lifecycle.c - how a gang is held, admitted, suspended and finally forgotten */
#include "engine/gang_lifecycle.h"

void gangs_create(struct engine *engine)
{
    const struct demand *demand = &engine->trace->demand;
    engine->gangs = NEW(struct gang_lifecycle, demand->gangs.len);
    for (size_t gang = 0; gang < demand->gangs.len; gang++)
        engine->gangs[gang].coupled =
            engine->run->gangs[gang].minimum > 1 && !demand->gangs.at[gang].independent;
}

const struct gang_state *engine_gang(const struct engine *engine, uint32_t gang)
{
    return &engine->gangs[gang].state;
}

bool gang_is_held(const struct engine *engine, uint32_t gang)
{
    return gang != NONE && engine->gangs[gang].state.held;
}

static void hold(struct engine *engine, struct gang_lifecycle *gang, int32_t holders)
{
    gang->holders = holders;
    gang->state.held = holders > 0;
    gang->held_since = engine->now;
    if (gang->state.held)
        wait_reason_begin_hold(engine, (uint32_t)(gang - engine->gangs));
}

void gang_request_admission(struct engine *engine, uint32_t id, uint32_t workload)
{
    struct gang_lifecycle *gang = &engine->gangs[id];
    if (workload != NONE && !index_vec_has(&gang->workloads, workload))
        vec_push(gang->workloads, workload);
    if (gang->admission_requested)
        return;
    int32_t holders = 0;
    gang->admission_requested = true;
    EACH (informer, engine->informers)
        holders += informer->controller->ops->admit_gang &&
                   !informer->controller->ops->admit_gang(informer->controller, id);
    hold(engine, gang, holders);
    if (holders == 0)
        engine->run->gangs[id].admitted = MIN(engine->run->gangs[id].admitted, engine->now);
}

/* End a hold without admitting the gang.  If the hold kept its pods from being created, record the time, so
 * that those pods still count as waiting. */
static void close_hold(struct engine *engine, uint32_t id)
{
    struct gang_lifecycle *gang = &engine->gangs[id];
    wait_reason_close(engine, id);
    wait_reason_end_hold(engine, id);
    if (gang->state.held && gang->state.pending == 0 && engine->trace->demand.gangs.at[id].workload != NONE) {
        engine->run->gangs[id].unserved = engine->now - gang->held_since;
        wait_reason_count_delayed(engine, gang, engine->trace->demand.gangs.at[id].size);
    }
    hold(engine, gang, 0);
}

void gang_forget_if_done(struct engine *engine, uint32_t id)
{
    struct gang_lifecycle *gang = id == NONE ? NULL : &engine->gangs[id];
    if (!gang || !gang->admission_requested || gang->state.pods.len)
        return;
    EACH (workload, gang->workloads)
        if (controllers_may_make_pods(engine, *workload))
            return;
    close_hold(engine, id);
    gang->admission_requested = false;
    vec_release(gang->state.pods);
    EACH (informer, engine->informers)
        if (informer->controller->ops->forget_gang)
            informer->controller->ops->forget_gang(informer->controller, id);
}

static const struct shape *variant_of(const struct gang_lifecycle *gang, const struct shape *shape)
{
    const struct shape *variant = gang->variants ? map_pointer(gang->variants, shape->id) : NULL;
    return variant ? variant : shape;
}

static bool is_gated(struct engine *engine, uint32_t pod)
{
    EACH (informer, engine->informers) {
        if (informer->controller->ops->gates_pod &&
            informer->controller->ops->gates_pod(informer->controller, pod)) {
            gang_of_pod(engine, pod)->has_gates = true;
            return true;
        }
    }
    return false;
}

void gang_add_pod(struct engine *engine, uint32_t pod)
{
    struct run_pod *row = pod_row(engine, pod);
    struct pod_state *state = pod_edit_state(engine, pod);
    struct gang_lifecycle *gang = gang_of_pod(engine, pod);
    state->gang_slot = (uint32_t)gang->state.pods.len;
    vec_push(gang->state.pods, pod);
    work_inherit(engine, pod);
    if (row->already_on_node)
        return;
    gang->state.pending++;
    state->withheld = gang->state.held;
    if (state->withheld)
        return;
    row->shape = pod_mutate(engine, variant_of(gang, row->shape));
    state->withheld = is_gated(engine, pod);
    usec held = gang->delayed > 0 ? gang->last_hold : 0;
    gang->delayed -= gang->delayed > 0;
    if (held) {
        run_edit_extras(engine->run, row)->held = held;
        wait_reason_count_delayed(engine, gang, 1);
    }
}

void gang_count_placed(struct engine *engine, uint32_t pod)
{
    struct gang_lifecycle *gang = gang_of_pod(engine, pod);
    if (pod_state(engine, pod)->withheld)
        wait_reason_charge(engine, pod);
    if (pod_state(engine, pod)->withheld && gang->has_gates)
        EACH (informer, engine->informers)
            if (informer->controller->ops->forget_gated_pod)
                informer->controller->ops->forget_gated_pod(informer->controller, pod);
    if (--gang->state.pending == 0 && !gang->state.held)
        wait_reason_close(engine, pod_row(engine, pod)->member.gang);
}

void gang_observe(struct engine *engine, uint32_t pod, enum pod_transition transition)
{
    const struct run_pod *row = pod_row(engine, pod);
    struct gang_lifecycle *gang = gang_of_pod(engine, pod);
    if (transition == TRANSITION_INACTIVE && row->scheduled == NEVER)
        gang_count_placed(engine, pod);
    else if (transition == TRANSITION_INACTIVE && row->started != NEVER)
        work_stop(engine, pod);
    if (transition != TRANSITION_GONE)
        return;
    uint32_t slot = pod_state(engine, pod)->gang_slot;
    pod_edit_state(engine, vec_last(gang->state.pods))->gang_slot = slot;
    vec_swap_out(gang->state.pods, slot);
}

void engine_admit(struct engine *engine, uint32_t gang, const struct map *variants, usec when)
{
    if (variants)
        engine->gangs[gang].variants = variants;
    engine_plan(engine, when, EVENT_ADMIT, gang, 0);
}

void engine_suspend(struct engine *engine, uint32_t gang, enum removal removal, usec when)
{
    engine_plan(engine, when, EVENT_SUSPEND, gang, removal);
}

/* The gang's pods, oldest first.  This is a copy, because removing pods reorders the gang's own list. */
static index_vec members_of(const struct gang_lifecycle *gang)
{
    index_vec pods = { 0 };
    EACH (pod, gang->state.pods)
        vec_push(pods, *pod);
    index_vec_sort(&pods);
    return pods;
}

static void reveal(struct engine *engine, uint32_t pod)
{
    struct run_pod *row = pod_row(engine, pod);
    pod_update(engine, pod, row->shape);
    pod_edit_state(engine, pod)->withheld = false;
    informers_notify(engine, &(struct change){ .type = CHANGE_POD_CREATED,
                                               .id = pod,
                                               .node = row->extras->only_node,
                                               .shape = row->shape,
                                               .identity = run_pod_identity(engine->run, row) });
}

static void release(struct engine *engine, const struct gang_lifecycle *gang, uint32_t pod)
{
    pod_row(engine, pod)->shape =
        pod_mutate(engine, variant_of(gang, cluster_pod(engine->cluster, pod)->shape));
    if (!is_gated(engine, pod))
        reveal(engine, pod);
}

void engine_ungate(struct engine *engine, uint32_t pod, const struct shape *shape, struct reason reason)
{
    run_charge(engine->run, pod, reason, engine->now);
    pod_row(engine, pod)->shape = shape;
    reveal(engine, pod);
}

static void admit(struct engine *engine, uint32_t id)
{
    struct gang_lifecycle *gang = &engine->gangs[id];
    if (!gang->state.held || --gang->holders > 0)
        return;
    wait_reason_close(engine, id);
    wait_reason_end_hold(engine, id);
    gang->state.held = false;
    gang->last_hold = engine->now - gang->held_since;
    gang->delayed = engine->trace->demand.gangs.at[id].size - gang->state.pending;
    engine->run->gangs[id].admitted = MIN(engine->run->gangs[id].admitted, engine->now);
    index_vec pods = members_of(gang);
    EACH (pod, pods)
        if (pod_state(engine, *pod)->withheld)
            release(engine, gang, *pod);
    vec_release(pods);
    EACH (workload, gang->workloads)
        controllers_reconsider(engine, *workload);
}

static void suspend(struct engine *engine, uint32_t id, enum removal removal)
{
    struct gang_lifecycle *gang = &engine->gangs[id];
    if (!gang->admission_requested)
        return;
    wait_reason_close(engine, id);
    hold(engine, gang, gang->holders + 1);
    gang->variants = NULL;
    index_vec pods = members_of(gang);
    EACH (pod, pods)
        if (pod_is_active(engine, *pod) && (gang->has_gates || !pod_state(engine, *pod)->withheld))
            pod_remove(engine, *pod, removal);
    vec_release(pods);
    EACH (workload, gang->workloads)
        controllers_reconsider(engine, *workload);
}

void gang_handle(struct engine *engine, struct event event)
{
    if (event.type == EVENT_ADMIT)
        admit(engine, event.subject);
    else
        suspend(engine, event.subject, (enum removal)event.detail);
}

void gangs_finish(struct engine *engine, bool settled)
{
    work_finish_run(engine, settled);
    for (uint32_t id = 0; id < engine->trace->demand.gangs.len; id++) {
        if (engine->gangs[id].wait_reason)
            engine->run->gang_waits.at[engine->gangs[id].wait_reason - 1].at_end = true;
        close_hold(engine, id);
        vec_release(engine->gangs[id].state.pods);
        vec_release(engine->gangs[id].workloads);
    }
}
