/* autoscaler.c - the autoscaler's main loop: what it watches, when it scans, and which of the trace's steps
 * it overrules */
#include "policy/cluster_autoscaler/autoscaler.h"
#include "policy/cluster_autoscaler/declaration.h"

enum { MOST_REVERSALS = 3 };

static struct autoscaler *autoscaler_of(struct controller *base)
{
    return (struct autoscaler *)base;
}

/* Other controllers may create nodes too.  Those nodes belong to no pool. */
static void follow_catalog(struct autoscaler *autoscaler)
{
    size_t nodes = catalog_count(autoscaler->run->catalog, KIND_NODE);
    vec_extend(autoscaler->managed_nodes, nodes);
    while (autoscaler->pool_of.len < nodes)
        vec_push(autoscaler->pool_of, NONE);
}

const struct object *autoscaler_new_node(struct autoscaler *autoscaler,
                                         const struct node_template *node_template, uint32_t slot)
{
    const struct object *node = new_nodes_get(&autoscaler->new_nodes, node_template, slot);
    follow_catalog(autoscaler);
    autoscaler->pool_of.at[node->id] = node_template->pool;
    return node;
}

void autoscaler_set_timer(struct autoscaler *autoscaler, usec time, bool acts)
{
    autoscaler->next_timer = MIN(autoscaler->next_timer, time);
    autoscaler->timer_acts |= acts;
}

void autoscaler_count_reversal(struct autoscaler *autoscaler)
{
    if (!autoscaler->open_ended || engine_now(autoscaler->engine) <= autoscaler->run->trace->end ||
        ++autoscaler->reversals != MOST_REVERSALS)
        return;
    notes_add(&autoscaler->run->notes, NOTE_WARNING, 1, "",
              "autoscalers kept undoing their own scale-downs after the end of the trace, so podsim stopped "
              "further scale-downs; give --until to let them continue");
}

static void plan_wake(struct autoscaler *autoscaler)
{
    usec interval = own_duration(&autoscaler->run->settings, &scan_interval_setting);
    usec now = engine_now(autoscaler->engine);

    usec wanted = autoscaler->reference || autoscaler->epoch != autoscaler->scanned_epoch
                      ? now
                      : autoscaler->next_timer;
    wanted = MAX(wanted, MAX(now, autoscaler->last_scan + 1));
    autoscaler->base.wake_at = wanted == NEVER ? NEVER : round_down(wanted + interval - 1, interval);
    EACH (node, autoscaler->booting)
        autoscaler->base.wake_at = MIN(autoscaler->base.wake_at, autoscaler->managed_nodes.at[*node].due);
}

static void follow_node(struct autoscaler *autoscaler, uint32_t node, bool present)
{
    follow_catalog(autoscaler);
    struct managed_node *managed = &autoscaler->managed_nodes.at[node];
    uint32_t pool = autoscaler_pool(autoscaler, node);
    if (pool == NONE || (present && (managed->phase == NODE_SERVING || managed->phase == NODE_LEAVING)))
        return;
    autoscaler->sizes[pool] += present - (managed->phase == NODE_BOOTING || managed->phase == NODE_SERVING);
    index_vec_remove(&autoscaler->leaving, node);
    *managed =
        (struct managed_node){ .phase = present ? NODE_SERVING : NODE_ABSENT, .unneeded_since = NEVER };
}

static void observe(struct controller *self, const struct change *change)
{
    struct autoscaler *autoscaler = autoscaler_of(self);
    bool was_current = autoscaler->epoch++ == autoscaler->scanned_epoch;
    cluster_apply(autoscaler->snapshot.cluster, change);
    if (change_node(change))
        follow_node(autoscaler, change->object->id, change->type == CHANGE_PUT);
    if (change->type == CHANGE_POD_CREATED && change->node == NONE)
        vec_push(autoscaler->waiting, change->id);
    if (change->type == CHANGE_POD_STOPPING && change->value)
        vec_push(autoscaler->victims, change->id);
    if (change->type == CHANGE_POD_GONE && autoscaler->run->pods.at[change->id].outcome == OUTCOME_SUCCEEDED)
        autoscaler->reversals = 0;
    if (was_current)
        plan_wake(autoscaler);
}

static void scan(struct autoscaler *autoscaler)
{
    autoscaler->last_scan = engine_now(autoscaler->engine);
    autoscaler->scanned_epoch = autoscaler->epoch;
    autoscaler->next_timer = NEVER;
    autoscaler->timer_acts = false;
    follow_drains(autoscaler);
    grow_to_minimum(autoscaler);

    autoscaler->snapshot.next_daemon_id = (uint32_t)autoscaler->run->pods.len;
    index_vec unplaced = place_waiting_pods(autoscaler);
    bool may_shrink = !grow_for_pods(autoscaler, &unplaced) && autoscaler->reversals < MOST_REVERSALS;
    if (may_shrink)
        find_unneeded(autoscaler);
    cluster_snapshot_undo_to(&autoscaler->snapshot, 0);
    if (may_shrink)
        remove_unneeded(autoscaler);
    vec_release(unplaced);
}

static void wake(struct controller *self)
{
    struct autoscaler *autoscaler = autoscaler_of(self);

    finish_booting(autoscaler);
    if (engine_now(autoscaler->engine) % own_duration(&autoscaler->run->settings, &scan_interval_setting) ==
            0 &&
        engine_now(autoscaler->engine) > autoscaler->last_scan)
        scan(autoscaler);
    plan_wake(autoscaler);
}

static bool has_work(struct controller *self)
{
    const struct autoscaler *autoscaler = autoscaler_of(self);
    return autoscaler->epoch != autoscaler->scanned_epoch || autoscaler->timer_acts ||
           autoscaler->booting.len;
}

static bool overrules_arrival(struct autoscaler *autoscaler, const struct task *task)
{
    const struct trace *trace = autoscaler->run->trace;
    bool daemon =
        task->workload != NONE && trace->demand.workloads.at[task->workload].kind == KIND_DAEMON_SET;
    uint32_t node = daemon ? task->place : task->node;
    if (node == NONE || !autoscaler->managed_nodes.at[node].overruled)
        return false;
    notes_add(
        &autoscaler->run->notes, NOTE_WARNING, !daemon && !task->is_static,
        catalog_full_name(&trace->catalog, task->shape->namespace, task->name).text,
        "pods are left out, because they are tied to a node that the autoscaler removed or never added");
    return true;
}

/* In the pools that scale, the actions of a recorded autoscaler are dropped.  So are the trace's later
 * updates to a node that this autoscaler has removed. */
static bool overrules(struct controller *self, const struct step *step)
{
    struct autoscaler *autoscaler = autoscaler_of(self);
    if (step->type == STEP_ARRIVE)
        return overrules_arrival(autoscaler, &autoscaler->run->trace->demand.tasks.at[step->subject]);
    if (step->type == STEP_DRAIN)
        return step->by_autoscaler && autoscaler_pool(autoscaler, step->subject) != NONE;
    if (!step_node(step) || autoscaler_pool(autoscaler, step->object->id) == NONE)
        return false;
    struct managed_node *managed = &autoscaler->managed_nodes.at[step->object->id];
    bool overruled = step->by_autoscaler || managed->overruled;
    managed->overruled = overruled && step->type == STEP_PUT && managed->phase == NODE_ABSENT;
    return overruled;
}

static void finish(struct controller *self)
{
    const struct autoscaler *autoscaler = autoscaler_of(self);
    const struct catalog *catalog = autoscaler->run->catalog;
    record_obstacles(autoscaler_of(self));
    for (uint32_t node = 0; node < autoscaler->pool_of.len; node++)
        if (autoscaler->managed_nodes.at[node].blocking_reason)
            notes_count(&autoscaler->run->notes, NOTE_WARNING, catalog_node_name(catalog, node),
                        "nodes are underutilized at the end, but are not removed because a pod on them %s",
                        autoscaler->managed_nodes.at[node].blocking_reason);
    for (size_t pool = 0; pool < autoscaler->pools->plans.len; pool++)
        notes_add(&autoscaler->run->notes, NOTE_WARNING, autoscaler->exhausted[pool],
                  catalog_text(catalog, autoscaler->pricing.pools.at[pool].name),
                  "pools were at their max while Pending pods would have fitted a new node; raise the pool's "
                  "max to add more");
}

static void destroy(struct controller *self)
{
    struct autoscaler *autoscaler = autoscaler_of(self);
    cluster_snapshot_release(&autoscaler->snapshot);
    vec_release(autoscaler->booting);
    vec_release(autoscaler->leaving);
    vec_release(autoscaler->waiting);
    vec_release(autoscaler->victims);
    vec_release(autoscaler->managed_nodes);
    vec_release(autoscaler->pool_of);

    new_nodes_release(&autoscaler->new_nodes);
    free(autoscaler->sizes);
    free(autoscaler->exhausted);
    free(autoscaler);
}

void autoscaler_join(const void *config, const struct policy *policy, struct engine *engine,
                     const struct replay_options *options)
{
    static const struct controller_ops ops = { .overrules = overrules,
                                               .observe = observe,
                                               .wake = wake,
                                               .has_work = has_work,
                                               .finish = finish,
                                               .destroy = destroy };
    const struct node_pools *pools = config;
    struct run *run = engine_run(engine);
    bool scales = false;
    EACH (plan, pools->plans)
        scales |= plan->scales;
    if (!scales)
        return;
    struct autoscaler *autoscaler = NEW(struct autoscaler, 1);
    *autoscaler = (struct autoscaler){ .base = { .ops = &ops, .wake_at = 0 },
                                       .engine = engine,
                                       .run = run,
                                       .counts = run_state(run, &cluster_autoscaler_declaration),
                                       .pools = pools,
                                       .pricing = policy_pricing(policy, run->trace),
                                       .reference = options->reference,
                                       .open_ended = options->until == NEVER,
                                       .new_nodes = { .run = run, .pools = policy->pricing.pools },
                                       .sizes = NEW(int32_t, pools->plans.len),
                                       .exhausted = NEW(bool, pools->plans.len),
                                       .epoch = 1,
                                       .last_scan = -1 };
    EACH (plan, pools->plans)
        if (plan->scales && plan->max > 0)
            EACH (node_template, plan->node_templates)
                vec_push(run->addable_nodes, node_template->model);
    EACH (pool, pools->pool_of)
        vec_push(autoscaler->pool_of, *pool);
    follow_catalog(autoscaler);
    cluster_snapshot_init(&autoscaler->snapshot, run, policy->fallback, options->reference);
    engine_add_controller(engine, &autoscaler->base);
}
