/* work.c - the progress of a pod's work, and how much of it an eviction loses
 *
 * The members of a gang work together.  No member advances until the gang's minimum is running.  If an
 * eviction takes the gang below its minimum, every member goes back to its last checkpoint, or to the
 * beginning if there are no checkpoints. */
#include "engine/actions.h"
#include "engine/gang_lifecycle.h"

static usec setting(const struct engine *engine, enum setting key)
{
    return setting_duration(&engine->run->settings, key);
}

/* The pod ends when its work is done or at its activeDeadlineSeconds, whichever is first. */
static void plan_end(struct engine *engine, uint32_t pod)
{
    struct pod_state *state = pod_edit_state(engine, pod);
    usec deadline = cluster_pod(engine->cluster, pod)->shape->spec->deadline;
    usec end = MIN(state->work.ends, deadline == NEVER ? NEVER : state->work.started + deadline);
    event_queue_cancel(&engine->event_queue, &state->next_stage);
    state->next_stage = engine_plan(engine, end, EVENT_FINISH, pod, 0);
}

static void resume(struct engine *engine, uint32_t pod, usec since)
{
    struct work *work = &pod_edit_state(engine, pod)->work;
    usec total = engine_pod_work(engine, pod);
    if (!work->advancing)
        run_add_idle(engine->run, pod_row(engine, pod), since - MAX(work->since, 0));
    work->advancing = true;
    work->since = since;
    work->ends = total == NEVER ? NEVER : since + work->restart + MAX(0, total - work->saved);
    plan_end(engine, pod);
}

static void roll_back(struct engine *engine, uint32_t pod, bool is_loss)
{
    struct run_pod *row = pod_row(engine, pod);
    struct work *work = &pod_edit_state(engine, pod)->work;
    usec spent = engine->now - work->since;
    usec interval = setting(engine, SET_CHECKPOINT_INTERVAL);
    usec kept = interval ? round_down(MAX(0, spent - work->restart), interval) : 0;
    bool is_finite = work->ends != NEVER || engine->trace->demand.gangs.at[row->member.gang].batch;
    if (is_loss && is_finite)
        run_edit_extras(engine->run, row)->lost += spent - kept;
    *work = (struct work){ .started = work->started,
                           .since = engine->now,
                           .ends = NEVER,
                           .saved = work->saved + kept,
                           .restart = setting(engine, SET_RESTART_COST) };
}

static bool has_minimum(const struct engine *engine, uint32_t gang)
{
    return engine->gangs[gang].state.running + engine->gangs[gang].departed >=
           engine->run->gangs[gang].minimum;
}

static bool is_running(const struct engine *engine, uint32_t pod)
{
    return pod_is_active(engine, pod) && pod_row(engine, pod)->started != NEVER;
}

void work_inherit(struct engine *engine, uint32_t pod)
{
    uint32_t replaced = pod_row(engine, pod)->extras->replaces;
    if (replaced == NONE)
        return;
    struct checkpoint inherited = pod_checkpoint(engine, replaced);
    pod_edit_state(engine, pod)->work.saved = inherited.saved;
    pod_edit_state(engine, pod)->work.restart = inherited.restart;
}

void work_start(struct engine *engine, uint32_t pod, usec since)
{
    struct work *work = &pod_edit_state(engine, pod)->work;
    struct gang_lifecycle *gang = gang_of_pod(engine, pod);
    gang->state.running++;
    work->started = work->since = since;
    work->ends = NEVER;
    if (!gang->coupled || gang->assembled) {
        resume(engine, pod, since);
        return;
    }
    gang->assembled = has_minimum(engine, pod_row(engine, pod)->member.gang);
    if (!gang->assembled) {
        plan_end(engine, pod);
        return;
    }
    /* Members may have started before the trace.  The work then counts from when the last of them started. */
    EACH (member, gang->state.pods)
        since = is_running(engine, *member) ? MAX(since, pod_state(engine, *member)->work.since) : since;
    EACH (member, gang->state.pods)
        if (is_running(engine, *member))
            resume(engine, *member, since);
}

static void count_idleness(struct engine *engine, uint32_t pod)
{
    const struct work *work = &pod_state(engine, pod)->work;
    if (!work->advancing)
        run_add_idle(engine->run, pod_row(engine, pod), engine->now - MAX(work->since, 0));
}

void work_stop(struct engine *engine, uint32_t pod)
{
    const struct run_pod *row = pod_row(engine, pod);
    struct gang_lifecycle *gang = gang_of_pod(engine, pod);
    bool is_loss = removal_is_eviction(row->removal);
    gang->state.running--;
    gang->state.succeeded += row->outcome == OUTCOME_SUCCEEDED;
    gang->state.failed += row->outcome == OUTCOME_FAILED;
    count_idleness(engine, pod);
    if (row->removal == REMOVAL_NONE || row->removal == REMOVAL_USER) {
        gang->departed++;
        return;
    }
    if (pod_state(engine, pod)->work.advancing)
        roll_back(engine, pod, is_loss);
    if (!gang->assembled || has_minimum(engine, row->member.gang))
        return;
    gang->assembled = false;
    EACH (member, gang->state.pods) {
        if (is_running(engine, *member)) {
            roll_back(engine, *member, is_loss);
            plan_end(engine, *member);
        }
    }
}

static void report_stuck(struct engine *engine, const index_vec *stuck)
{
    const struct trace *trace = engine->trace;
    EACH (id, *stuck) {
        const struct gang *gang = &trace->demand.gangs.at[*id];
        engine->run->gangs[*id].stuck = true;
        notes_add(&engine->run->notes, NOTE_WARNING, 1,
                  catalog_full_name(&trace->catalog, gang->namespace, gang->name).text,
                  "gangs end in deadlock: some members hold resources without working, and the others can "
                  "never start; a gang scheduler, such as -p gang, places all members or none");
    }
}

/* A controller cannot replace a member that never ends, however much room there is.  That is no deadlock, and
 * no scheduler would cure it.  Return whether the gang has such a member. */
static bool report_lost_members(struct engine *engine, uint32_t id)
{
    const struct gang *gang = &engine->trace->demand.gangs.at[id];
    bool found = false;
    EACH (pod, engine->gangs[id].state.pods) {
        const struct run_pod *row = pod_row(engine, *pod);
        if (row->scheduled == NEVER || !kubelet_is_silent(engine, row->node) || is_running(engine, *pod))
            continue;
        vec_push(engine->run->obstacles,
                 (struct run_obstacle){ "kubelet", GOAL_REPLACE, row->node, *pod,
                                        "its node is lost, and the pod stays until that Node is deleted",
                                        NULL });
        found = true;
    }
    if (found)
        notes_add(
            &engine->run->notes, NOTE_WARNING, 1,
            catalog_full_name(&engine->trace->catalog, gang->namespace, gang->name).text,
            "gangs cannot work, because a member is stuck on a lost node and is not replaced; delete the "
            "Node, as a cloud does and as the setting nodes.deleteAfter models");
    return found;
}

void work_finish_run(struct engine *engine, bool settled)
{
    index_vec stuck = { 0 };
    engine->run->settled = settled;
    for (uint32_t id = 0; id < engine->trace->demand.gangs.len; id++) {
        const struct gang_lifecycle *gang = &engine->gangs[id];
        if (gang->state.held && gang->state.pending == 0 &&
            engine->trace->demand.gangs.at[id].workload != NONE)
            engine->run->pods_held_at_end += engine->trace->demand.gangs.at[id].size;
        if (!gang->coupled || gang->assembled || gang->state.running == 0)
            continue;
        EACH (pod, gang->state.pods)
            if (is_running(engine, *pod))
                count_idleness(engine, *pod);
        if (settled && (gang->state.pending > 0 || !report_lost_members(engine, id)))
            vec_push(stuck, id);
    }
    report_stuck(engine, &stuck);
    vec_release(stuck);
}
