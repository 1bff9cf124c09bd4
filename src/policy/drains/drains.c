/* drains.c - carries out --upgrade, and times --drain
 *
 * An upgrade has a number of places, and each node takes one for its turn.  In a place of the surge, the
 * replacement boots, and then the old node is drained and deleted.  In any other, the old node goes first. */
#include "engine/actions.h"
#include "policy/common/boot_delay.h"
#include "policy/component/component.h"
#include "policy/drains/budget_holds.h"

struct upgrade {
    uint32_t next, end; /* indices into figures->nodes */
    int64_t free_surge, free_unavailable;
};

struct drains {
    struct controller base;
    struct engine *engine;
    struct run *run;
    struct drain_figures *figures;
    struct upgrade *upgrades; /* by request; for a drain, only the range of its nodes counts */
    struct map draining;      /* by node: its index in figures->nodes */
    struct map deleted;       /* the nodes that an upgrade has deleted */
    index_vec changed;        /* draining nodes that may have become empty */
};

static struct drains *drains_of(struct controller *self)
{
    return (struct drains *)self;
}

static struct upgrade *upgrade_of(const struct drains *drains, const struct node_drain *drain)
{
    return &drains->upgrades[drain->request - drains->run->trace->demand.drain_requests.at];
}

static void look_at(struct drains *drains, uint32_t node)
{
    if (node == NONE || map_index(&drains->draining, node) == NONE)
        return;
    vec_push(drains->changed, node);
    drains->base.wake_at = engine_now(drains->engine);
}

static void begin_drain(struct drains *drains, struct node_drain *drain)
{
    uint32_t node = drain->plan->node;
    drain->began = engine_now(drains->engine);
    map_set_index(&drains->draining, node, (size_t)(drain - drains->figures->nodes.at));
    if (drain->request->is_upgrade)
        engine_drain(drains->engine, node, NULL);
    look_at(drains, node);
}

static void finish_boot(struct controller *self, uint32_t index);

static void begin_boot(struct drains *drains, const struct node_drain *drain)
{
    engine_set_timer(drains->engine,
                     engine_now(drains->engine) + own_duration(&drains->run->settings, &boot_delay_setting),
                     finish_boot, &drains->base, (uint32_t)(drain - drains->figures->nodes.at));
}

/* A node that has gone before its turn, as when an autoscaler removed it, needs no replacement. */
static void take_turns(struct drains *drains, struct upgrade *upgrade)
{
    while (upgrade->next < upgrade->end && upgrade->free_surge + upgrade->free_unavailable > 0) {
        struct node_drain *drain = &drains->figures->nodes.at[upgrade->next++];
        if (!engine_truth(drains->engine)->nodes[drain->plan->node]) {
            drain->done = engine_now(drains->engine);
        } else if (upgrade->free_surge > 0) {
            upgrade->free_surge--;
            begin_boot(drains, drain);
        } else {
            upgrade->free_unavailable--;
            begin_drain(drains, drain);
        }
    }
}

static void finish_boot(struct controller *self, uint32_t index)
{
    struct drains *drains = drains_of(self);
    struct node_drain *drain = &drains->figures->nodes.at[index];
    const struct drained_node *plan = drain->plan;
    if (!engine_can_add_node(drains->engine, plan->replacement)) {
        drain->obstacle = "its replacement cannot start during the outage";
        return;
    }
    drain->replaced = engine_now(drains->engine);
    engine_put_object(drains->engine, plan->replacement);
    for (uint32_t i = 0; i < plan->daemon_count; i++)
        engine_add_daemon(drains->engine, plan->first_daemon + i, plan->replacement->id);
    if (drain->began == NEVER) {
        begin_drain(drains, drain);
        return;
    }
    drain->done = drain->replaced;
    upgrade_of(drains, drain)->free_unavailable++;
    take_turns(drains, upgrade_of(drains, drain));
}

static bool is_unreachable(const struct drains *drains, uint32_t node)
{
    return node_has_taint(engine_truth(drains->engine)->nodes[node],
                          symbols_find(&drains->run->catalog->symbols, UNREACHABLE_TAINT));
}

/* A drain waits only for the pods that it found, not for later ones that tolerate the cordon.  An upgrade
 * does not wait for an unreachable node's pods to stop, as it deletes the machine. */
static bool is_empty(const struct drains *drains, const struct node_drain *drain)
{
    const struct cluster *cluster = engine_truth(drains->engine);
    bool waits_for_stop = !drain->request->is_upgrade || !is_unreachable(drains, drain->plan->node);
    EACH (id, cluster->pods_on_node[drain->plan->node]) {
        const struct run_pod *pod = &drains->run->pods.at[*id];
        bool was_found =
            pod->already_on_node ? pod->scheduled <= drain->began : pod->choice.decided <= drain->began;
        if (was_found && !engine_stays_on_node(drains->engine, *id) &&
            (waits_for_stop || pod->stopping == NEVER))
            return false;
    }
    return true;
}

static void delete_node(struct drains *drains, uint32_t node)
{
    map_set(&drains->deleted, node, 1);
    if (!engine_truth(drains->engine)->nodes[node])
        return;
    vec_push(drains->run->node_removals,
             (struct run_node_removal){ node, REMOVED_BY_UPGRADE, engine_now(drains->engine) });
    engine_drop_object(drains->engine, KIND_NODE, node);
}

static void end_drain(struct drains *drains, struct node_drain *drain)
{
    drain->emptied = engine_now(drains->engine);
    map_set(&drains->draining, drain->plan->node, 0);
    if (!drain->request->is_upgrade) {
        drain->done = drain->emptied;
        return;
    }
    delete_node(drains, drain->plan->node);
    if (drain->replaced == NEVER) {
        begin_boot(drains, drain);
        return;
    }
    drain->done = drain->emptied;
    upgrade_of(drains, drain)->free_surge++;
    take_turns(drains, upgrade_of(drains, drain));
}

static void wake(struct controller *self)
{
    struct drains *drains = drains_of(self);
    for (size_t i = 0; i < drains->changed.len; i++) {
        uint32_t index = map_index(&drains->draining, drains->changed.at[i]);
        if (index != NONE && is_empty(drains, &drains->figures->nodes.at[index]))
            end_drain(drains, &drains->figures->nodes.at[index]);
    }
    drains->changed.len = 0;
    self->wake_at = NEVER;
}

static bool has_work(struct controller *self)
{
    return self->wake_at != NEVER;
}

static void observe(struct controller *self, const struct change *change)
{
    struct drains *drains = drains_of(self);
    if (change_node(change))
        look_at(drains, change->object->id);
    else if (change->type == CHANGE_POD_GONE || change->type == CHANGE_POD_STOPPING)
        look_at(drains, drains->run->pods.at[change->id].node);
}

/* Another what-if's cordon must not bring a deleted node back. */
static bool overrules(struct controller *self, const struct step *step)
{
    return step_node(step) && map_get(&drains_of(self)->deleted, step->object->id);
}

static bool services_are_starting(const struct drains *drains)
{
    const struct run *run = drains->run;
    usec recently = engine_now(drains->engine) - SECOND;
    EACH (pod, run->pods) {
        bool is_service = pod->workload != NONE && !run->trace->demand.workloads.at[pod->workload].batch;
        bool is_new = pod->node == NONE ? pod->created > recently : pod->scheduled > recently;
        if (is_service && (is_new || engine_pod_is_starting(drains->engine, (uint32_t)(pod - run->pods.at))))
            return true;
    }
    return recently < 0;
}

/* An input that shows no pod on a node starts with an empty cluster, in which no budget would have a say. */
static bool must_wait_for_services(const struct drains *drains, const struct drain_request *request)
{
    return request->time == 0 && !trace_records_pods(drains->run->trace) && services_are_starting(drains);
}

/* A log's nodes are absent if the policy's autoscaler launches its own instead. */
static void begin_upgrade(struct drains *drains, struct upgrade *upgrade)
{
    for (uint32_t index = upgrade->next; index < upgrade->end; index++) {
        struct node_drain *drain = &drains->figures->nodes.at[index];
        drain->requested = engine_now(drains->engine);
        if (!engine_truth(drains->engine)->nodes[drain->plan->node])
            notes_add(
                &drains->run->notes, NOTE_WHAT_IF_MISSED, 1,
                catalog_node_name(drains->run->catalog, drain->plan->node),
                "nodes to upgrade did not exist in this run at that time, and the nodes that a policy adds "
                "are not upgraded; upgrade a snapshot, or use a policy without an autoscaler");
    }
    take_turns(drains, upgrade);
}

static void begin_request(struct controller *self, uint32_t request)
{
    struct drains *drains = drains_of(self);
    struct upgrade *upgrade = &drains->upgrades[request];
    const struct drain_request *plan = &drains->run->trace->demand.drain_requests.at[request];
    usec now = engine_now(drains->engine);
    if (!plan->is_upgrade) {
        for (; upgrade->next < upgrade->end; upgrade->next++)
            begin_drain(drains, &drains->figures->nodes.at[upgrade->next]);
    } else if (must_wait_for_services(drains, plan)) {
        /* The checks grow rarer, so that a very slow start does not take many. */
        engine_set_timer(drains->engine, now + MAX(SECOND, round_down(now / 100, SECOND)), begin_request,
                         self, request);
    } else {
        begin_upgrade(drains, upgrade);
    }
}

/* NULL unless the node's pods have been evicted, but one of them does not go. */
static const char *why_pods_stay(const struct drains *drains, uint32_t node)
{
    struct run *run = drains->run;
    if (is_unreachable(drains, node))
        return "it is unreachable, so its pods stay Terminating";
    EACH (id, engine_truth(drains->engine)->pods_on_node[node]) {
        const struct run_pod *pod = &run->pods.at[*id];
        if (run->settled && pod->stopping != NEVER && !engine_stays_on_node(drains->engine, *id))
            return run_format(run, "its pod %s/%s stays Terminating",
                              catalog_text(run->catalog, pod->namespace),
                              run_pod_name(run, pod, &(struct full_name){ 0 }));
    }
    return NULL;
}

static void note_unfinished(struct drains *drains, struct node_drain *drain)
{
    if (!drain->obstacle && drain->began != NEVER && drain->emptied == NEVER)
        drain->obstacle = why_pods_stay(drains, drain->plan->node);
    /* The engine itself notes the drains that a budget holds up. */
    bool is_noted = drains->figures->budgets.len && drains->figures->budgets.at[0].effect == BUDGET_BLOCKS;
    if (!is_noted && drain->requested <= drains->run->end && (drain->request->is_upgrade || drain->obstacle))
        notes_add(&drains->run->notes, NOTE_WHAT_IF_MISSED, 1,
                  catalog_node_name(drains->run->catalog, drain->plan->node),
                  "nodes had not been drained or upgraded when the run ended, so podsim cannot tell what the "
                  "rest would do");
}

static void finish(struct controller *self)
{
    struct drains *drains = drains_of(self);
    struct map nodes = { 0 };
    struct node_loss loss = { .nodes = &nodes, .time = NEVER };
    find_budget_holds(drains->engine, drains->figures);
    EACH (drain, drains->figures->nodes) {
        map_set(&nodes, drain->plan->node, 1);
        loss.time = MIN(loss.time, drain->requested);
        if (drain->done == NEVER)
            note_unfinished(drains, drain);
    }
    drains->figures->workloads = recoveries_after(drains->engine, &loss);
    map_release(&nodes);
}

static void destroy(struct controller *self)
{
    struct drains *drains = drains_of(self);
    free(drains->upgrades);
    map_release(&drains->draining);
    map_release(&drains->deleted);
    vec_release(drains->changed);
    free(drains);
}

static void plan_request(struct drains *drains, uint32_t index)
{
    const struct settings *settings = &drains->run->settings;
    const struct drain_request *request = &drains->run->trace->demand.drain_requests.at[index];
    int64_t surge = (int64_t)own_value(settings, &surge_setting);
    uint32_t first = (uint32_t)drains->figures->nodes.len;
    EACH (plan, request->nodes)
        vec_push(drains->figures->nodes,
                 (struct node_drain){ plan, request, request->time, NEVER, NEVER, NEVER, NEVER, NULL });
    drains->upgrades[index] =
        (struct upgrade){ first, (uint32_t)drains->figures->nodes.len, surge,
                          MAX((int64_t)own_value(settings, &max_unavailable_setting), surge == 0) };
    engine_set_timer(drains->engine, request->time, begin_request, &drains->base, index);
    if (request->is_upgrade && own_origin(settings, &boot_delay_setting) == FROM_DEFAULT)
        notes_count(&drains->run->notes, NOTE_GUESS, "",
                    "upgrades assume that a new node takes %s to boot; set autoscaler.bootDelay",
                    duration_text(own_duration(settings, &boot_delay_setting)).text);
}

static void join(const void *config, const struct policy *policy, struct engine *engine,
                 const struct replay_options *options)
{
    static const struct controller_ops ops = { .observe = observe,
                                               .wake = wake,
                                               .has_work = has_work,
                                               .overrules = overrules,
                                               .finish = finish,
                                               .destroy = destroy };
    struct run *run = engine_run(engine);
    size_t count = run->trace->demand.drain_requests.len;
    (void)config, (void)policy, (void)options;
    if (count == 0)
        return;
    struct drains *drains = NEW(struct drains, 1);
    *drains = (struct drains){ .base = { &ops, NEVER },
                               .engine = engine,
                               .run = run,
                               .figures = run_state(run, &drains_declaration),
                               .upgrades = NEW(struct upgrade, count) };
    engine_add_controller(engine, &drains->base);
    for (uint32_t index = 0; index < count; index++)
        plan_request(drains, index);
}

const struct component_type drains_component = {
    .name = "drains", .is_built_in = true, .declaration = &drains_declaration, .join = join
};
