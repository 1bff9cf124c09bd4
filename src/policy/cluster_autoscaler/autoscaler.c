/* autoscaler.c - the autoscaler's main loop: what it watches, when it scans, and which of the trace's steps
 * it overrules */
#include "policy/cluster_autoscaler/autoscaler.h"
#include "model/node.h"
#include "policy/cluster_autoscaler/declaration.h"

/* A scan reads and writes the status ConfigMap, and the autoscaler's client may send 5 requests a second. */
#define SCAN_TIME (400 * MILLISECOND)

/* Upstream scans again at once if it scaled in either of its last two scans. */
enum { MOST_REVERSALS = 3, SCANS_AFTER_SCALING = 2 };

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

void autoscaler_delay_scale_down(struct autoscaler *autoscaler, uint32_t pool,
                                 const struct setting_type *delay)
{
    const struct settings *settings = &autoscaler->run->settings;
    usec until = engine_now(autoscaler->engine) + own_duration(settings, delay);
    bool is_local = own_flag(settings, &local_delays_setting);
    for (uint32_t each = 0; each < autoscaler->pools->plans.len; each++)
        if (each == pool || !is_local)
            autoscaler->no_scale_down_until[each] = MAX(autoscaler->no_scale_down_until[each], until);
}

bool is_unready(const struct autoscaler *autoscaler, uint32_t node)
{
    const struct object *object = autoscaler->snapshot.cluster->nodes[node];
    const struct symbols *symbols = &autoscaler->run->catalog->symbols;
    return object && object->node->taints.len && !is_coming(&autoscaler->managed_nodes.at[node]) &&
           (node_has_taint(object, symbols_find(symbols, NOT_READY_TAINT)) ||
            node_has_taint(object, symbols_find(symbols, UNREACHABLE_TAINT)));
}

static bool has_too_many_unready(const struct autoscaler *autoscaler)
{
    const struct cluster *cluster = autoscaler->snapshot.cluster;
    const struct settings *settings = &autoscaler->run->settings;
    double unready = 0;
    EACH (node, cluster->nodes_by_rank)
        unready += is_unready(autoscaler, *node);
    return unready > own_value(settings, &ok_unready_count_setting) &&
           100 * unready > own_value(settings, &max_unready_percentage_setting) * (double)cluster->node_count;
}

/* The first scan that is due at `time` or after it. */
static usec scan_from(const struct autoscaler *autoscaler, usec time)
{
    usec interval = own_duration(&autoscaler->run->settings, &scan_interval_setting);
    if (time == NEVER)
        return NEVER;
    return autoscaler->next_scan + round_down(MAX(0, time - autoscaler->next_scan) + interval - 1, interval);
}

static void plan_wake(struct autoscaler *autoscaler)
{
    usec now = engine_now(autoscaler->engine);
    bool needs_scan =
        autoscaler->reference || autoscaler->quick_scans || autoscaler->epoch != autoscaler->scanned_epoch;
    usec wake_at =
        MIN(autoscaler->check_at, scan_from(autoscaler, needs_scan ? now : MAX(now, autoscaler->next_timer)));
    EACH (node, autoscaler->booting)
        wake_at = MIN(wake_at, autoscaler->managed_nodes.at[*node].due);
    EACH (node, autoscaler->leaving)
        wake_at = MIN(wake_at, autoscaler->managed_nodes.at[*node].due);
    autoscaler->base.wake_at = wake_at;
}

static void follow_node(struct autoscaler *autoscaler, uint32_t node, bool present)
{
    follow_catalog(autoscaler);
    struct managed_node *managed = &autoscaler->managed_nodes.at[node];
    uint32_t pool = autoscaler_pool(autoscaler, node);
    if (pool == NONE || (present && managed->phase != NODE_ABSENT))
        return;
    autoscaler->sizes[pool] += present - (is_coming(managed) || managed->phase == NODE_SERVING);
    index_vec_remove(&autoscaler->booting, node);
    index_vec_remove(&autoscaler->leaving, node);
    *managed =
        (struct managed_node){ .phase = present ? NODE_SERVING : NODE_ABSENT, .unneeded_since = NEVER };
}

static void follow_new_pod(struct autoscaler *autoscaler, uint32_t pod)
{
    vec_push(autoscaler->waiting, pod);
    if (autoscaler->check_at == NEVER && own_flag(&autoscaler->run->settings, &frequent_loops_setting))
        autoscaler->check_at = round_down(engine_now(autoscaler->engine), SCAN_TIME) + SCAN_TIME;
    if (autoscaler->check_at != NEVER)
        vec_push(autoscaler->new_pods, pod);
    autoscaler->base.wake_at = MIN(autoscaler->base.wake_at, autoscaler->check_at);
}

static void observe(struct controller *self, const struct change *change)
{
    struct autoscaler *autoscaler = autoscaler_of(self);
    bool was_current = autoscaler->epoch++ == autoscaler->scanned_epoch;
    cluster_apply(autoscaler->snapshot.cluster, change);
    if (change_node(change))
        follow_node(autoscaler, change->object->id, change->type == CHANGE_PUT);
    if (change->type == CHANGE_POD_CREATED && change->node == NONE)
        follow_new_pod(autoscaler, change->id);
    if (change_adds_pod(change) && is_expendable(autoscaler, change->shape))
        vec_push(autoscaler->expendable, change->id);
    if (change->type == CHANGE_POD_STOPPING && change->value)
        vec_push(autoscaler->victims, change->id);
    if (change->type == CHANGE_POD_GONE && autoscaler->run->pods.at[change->id].outcome == OUTCOME_SUCCEEDED)
        autoscaler->reversals = 0;
    if (was_current)
        plan_wake(autoscaler);
}

/* Return whether it requested a node, or began to remove one. */
static bool scale(struct autoscaler *autoscaler)
{
    bool may_shrink = autoscaler->reversals < MOST_REVERSALS &&
                      own_flag(&autoscaler->run->settings, &scale_down_enabled_setting);
    autoscaler->snapshot.next_daemon_id = (uint32_t)autoscaler->run->pods.len;
    index_vec unplaced = place_waiting_pods(autoscaler);
    bool waits = pods_are_too_new(autoscaler, &unplaced);
    bool scaled = !waits && grow_for_pods(autoscaler, &unplaced);
    if (may_shrink)
        find_unneeded(autoscaler);
    else
        forget_unneeded(autoscaler);
    cluster_snapshot_undo_to(&autoscaler->snapshot, 0);
    if (!waits && !scaled)
        scaled = remove_unneeded(autoscaler);
    /* At time 0 a scenario's nodes are empty only because its pods have yet to be placed. */
    if (engine_now(autoscaler->engine) > 0)
        taint_unneeded(autoscaler);
    else
        autoscaler_set_timer(autoscaler, 1, false);
    vec_release(unplaced);
    return scaled;
}

static void scan(struct autoscaler *autoscaler)
{
    const struct settings *settings = &autoscaler->run->settings;
    autoscaler->last_scan = engine_now(autoscaler->engine);
    autoscaler->scanned_epoch = autoscaler->epoch;
    autoscaler->next_timer = NEVER;
    autoscaler->timer_acts = false;
    autoscaler->quick_scans = MAX(0, autoscaler->quick_scans - 1);
    grow_to_minimum(autoscaler);
    autoscaler->is_halted = has_too_many_unready(autoscaler);
    if (autoscaler->is_halted)
        forget_unneeded(autoscaler);
    else if (scale(autoscaler) && own_flag(settings, &frequent_loops_setting))
        autoscaler->quick_scans = SCANS_AFTER_SCALING;
    autoscaler->next_scan =
        autoscaler->last_scan +
        (autoscaler->quick_scans ? SCAN_TIME : own_duration(settings, &scan_interval_setting));
}

static void wake(struct controller *self)
{
    struct autoscaler *autoscaler = autoscaler_of(self);
    usec now = engine_now(autoscaler->engine);
    bool is_due = scan_from(autoscaler, now) == now;
    if (autoscaler->check_at <= now) {
        autoscaler->check_at = NEVER;
        is_due |= new_pod_is_unschedulable(autoscaler);
    }
    follow_removals(autoscaler);
    follow_boots(autoscaler);
    if (is_due && now > autoscaler->last_scan)
        scan(autoscaler);
    plan_wake(autoscaler);
}

static bool has_work(struct controller *self)
{
    const struct autoscaler *autoscaler = autoscaler_of(self);
    return autoscaler->epoch != autoscaler->scanned_epoch || autoscaler->timer_acts ||
           autoscaler->booting.len || autoscaler->leaving.len;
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
    notes_add(
        &autoscaler->run->notes, NOTE_WARNING, autoscaler->is_halted, "",
        "autoscalers had stopped at the end, as Cluster Autoscaler does while too many nodes are not ready; "
        "see autoscaler.maxTotalUnreadyPercentage");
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
    vec_release(autoscaler->expendable);
    vec_release(autoscaler->new_pods);
    free(autoscaler->no_scale_down_until);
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
    *autoscaler =
        (struct autoscaler){ .base = { .ops = &ops, .wake_at = 0 },
                             .engine = engine,
                             .run = run,
                             .pools = pools,
                             .pricing = policy_pricing(policy, run->trace),
                             .reference = options->reference,
                             .open_ended = options->until == NEVER,
                             .new_nodes = { .run = run, .pools = policy->pricing.pools },
                             .sizes = NEW(int32_t, pools->plans.len),
                             .exhausted = NEW(bool, pools->plans.len),
                             .no_scale_down_until = NEW(usec, pools->plans.len),
                             .seed = options->seed,
                             .expendable_cutoff =
                                 (int32_t)own_value(&run->settings, &expendable_cutoff_setting),
                             .ignores_daemon_sets = own_flag(&run->settings, &ignore_daemon_sets_setting),
                             .ignores_mirror_pods = own_flag(&run->settings, &ignore_mirror_pods_setting),
                             .check_at = NEVER,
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
    run->scales_nodes = true;
    engine_add_controller(engine, &autoscaler->base);
}
