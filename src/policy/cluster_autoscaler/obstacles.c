/* obstacles.c - why the autoscaler keeps each node, and adds none for each Pending pod, when the run ends */
#include "model/storage/binder.h"
#include "policy/cluster_autoscaler/autoscaler.h"

static void add(struct autoscaler *autoscaler, struct run_obstacle obstacle)
{
    obstacle.actor = "autoscaler";
    vec_push(autoscaler->run->obstacles, obstacle);
}

static const char *name_of_pool(const struct autoscaler *autoscaler, uint32_t pool)
{
    return catalog_text(autoscaler->run->catalog, autoscaler->pricing.pools.at[pool].name);
}

#define HALTED "too many nodes are not ready, so the autoscaler has stopped"

static const char *describe_utilization(struct autoscaler *autoscaler, uint32_t node,
                                        const struct thresholds *thresholds)
{
    struct utilization by_daemons = node_utilization(autoscaler, node, true);
    return run_format(autoscaler->run, "%s request %s %g%% of the node, the threshold for a scale-down (%s)",
                      is_underutilized(thresholds, by_daemons) ? "pods" : "DaemonSet pods alone",
                      thresholds->is_inclusive ? "more than" : "at least",
                      100 * (by_daemons.is_of_gpus ? thresholds->of_gpus : thresholds->usual),
                      (by_daemons.is_of_gpus ? gpu_threshold_setting : utilization_threshold_setting).key);
}

static struct run_obstacle why_kept(struct autoscaler *autoscaler, uint32_t node)
{
    struct run *run = autoscaler->run;
    const struct node_pools *pools = autoscaler->pools;
    const struct managed_node *managed = &autoscaler->managed_nodes.at[node];
    uint32_t pool = autoscaler_pool(autoscaler, node);
    struct thresholds thresholds = scale_down_thresholds(autoscaler);
    struct run_obstacle kept = { .goal = GOAL_REMOVE_NODE, .node = node, .pod = NONE };
    if (!own_flag(&run->settings, &scale_down_enabled_setting)) {
        kept.reason = "scale-down is turned off (autoscaler.scaleDownEnabled)";
    } else if (autoscaler->is_halted) {
        kept.reason = HALTED;
    } else if (managed->unneeded_since != NEVER) {
        kept.reason =
            "the run ended before the node, which is unneeded, was due to go; give a longer --until";
    } else if (node < pools->pool_of.len && pools->protected_nodes[node]) {
        kept.reason = "the node is annotated against scale-down";
    } else if (is_unready(autoscaler, node) && !own_flag(&run->settings, &unready_enabled_setting)) {
        kept.reason = "the node is not ready, and such nodes are kept (autoscaler.scaleDownUnreadyEnabled)";
    } else if (!is_underutilized(&thresholds, node_utilization(autoscaler, node, false))) {
        kept.reason = describe_utilization(autoscaler, node, &thresholds);
    } else if (autoscaler->sizes[pool] <= pools->plans.at[pool].min) {
        kept.reason = run_format(run, "the pool %s is at its min of %d", name_of_pool(autoscaler, pool),
                                 pools->plans.at[pool].min);
    } else if (managed->blocking_reason) {
        kept.pod = managed->blocking_pod;
        kept.reason = run_format(run, "a pod on the node %s", managed->blocking_reason);
        if (engine_pdb_would_refuse(autoscaler->engine, kept.pod))
            kept.budget = engine_pdb_names(autoscaler->engine, kept.pod);
    } else {
        kept.reason = "the run ended before the autoscaler had checked whether the node's pods fit elsewhere";
    }
    return kept;
}

static void explain_nodes(struct autoscaler *autoscaler)
{
    for (uint32_t node = 0; node < autoscaler->pool_of.len; node++)
        if (autoscaler->managed_nodes.at[node].phase == NODE_SERVING)
            add(autoscaler, why_kept(autoscaler, node));
}

/* How close a new node comes to taking a pod, from the furthest. */
enum closeness { NOT_SELECTED, TOO_SMALL, NO_VOLUME, LOST, POOL_FULL, SUITS };

static bool is_large_enough(const struct autoscaler *autoscaler, const struct node_template *node_template,
                            const struct shape *shape)
{
    shape_list daemons = daemons_of_new_node(autoscaler, node_template, node_template->model);
    bool fits = true;
    EACH (need, shape->spec->requests->needs) {
        int64_t room = amount_of(node_template->model->node->allocatable, need->resource);
        EACH (daemon, daemons)
            room -= amount_of((*daemon)->spec->requests->needs, need->resource);
        fits &= need->value <= room;
    }
    vec_release(daemons);
    return fits;
}

static enum closeness closeness_of(struct autoscaler *autoscaler, const struct node_template *node_template,
                                   const struct shape *shape)
{
    const struct cluster *cluster = autoscaler->snapshot.cluster;
    const struct object *model = node_template->model;
    if (!node_rules_select(shape->spec->node_rules, model) ||
        !node_rules_tolerate_node(shape->spec->node_rules, model))
        return NOT_SELECTED;
    if (!is_large_enough(autoscaler, node_template, shape))
        return TOO_SMALL;
    if (!binder_allows(cluster, shape, model))
        return NO_VOLUME;
    if (!can_come_up(autoscaler, node_template))
        return LOST;
    return autoscaler->sizes[node_template->pool] >= autoscaler->pools->plans.at[node_template->pool].max
               ? POOL_FULL
               : SUITS;
}

static const char *why_no_node(struct autoscaler *autoscaler, const struct shape *shape)
{
    static const char *const reasons[] = {
        [NOT_SELECTED] = "no pool has nodes that the pod selects and tolerates",
        [TOO_SMALL] = "the pod is larger than any node that a pool could add for it",
        [NO_VOLUME] = "no pool could add a node to which the pod's volume can be attached",
        [LOST] = "the only nodes that would suit the pod are in the lost zone or pool",
    };
    enum closeness closest = NOT_SELECTED;
    uint32_t pool = 0;
    if (is_expendable(autoscaler, shape))
        return run_format(autoscaler->run, "the pod's priority is below %d, so it never causes a scale-up",
                          autoscaler->expendable_cutoff);
    EACH (plan, autoscaler->pools->plans) {
        EACH (node_template, plan->node_templates) {
            enum closeness closeness =
                plan->scales ? closeness_of(autoscaler, node_template, shape) : NOT_SELECTED;
            pool = closeness > closest ? node_template->pool : pool;
            closest = MAX(closest, closeness);
        }
    }
    if (closest < POOL_FULL)
        return reasons[closest];
    if (autoscaler->is_halted)
        return HALTED;
    if (autoscaler->booting.len)
        return "the run ended while new nodes were starting; give a longer --until";
    if (closest == POOL_FULL)
        return run_format(autoscaler->run, "the pool %s is at its max of %d", name_of_pool(autoscaler, pool),
                          autoscaler->pools->plans.at[pool].max);
    if (room_for_nodes(autoscaler) == 0)
        return "the cluster has the most nodes that autoscaler.maxNodesTotal allows";
    if (autoscaler->epoch != autoscaler->scanned_epoch || autoscaler->timer_acts)
        return "the run ended before the autoscaler had acted; give a longer --until";
    return shape->spec->has_pod_rules || shape->spec->ports.len
               ? "the pod's affinity, spread or host ports rule out a new node too, or an existing node has "
                 "room"
               : "an existing node has room for the pod, so something else keeps it Pending";
}

static void explain_pods(struct autoscaler *autoscaler)
{
    struct map reasons = { 0 }; /* by shape */
    EACH (pod, autoscaler->waiting) {
        const struct pod *state = cluster_pod(autoscaler->snapshot.cluster, *pod);
        if (!state->shape || state->node != NONE || state->shape->spec->gated ||
            !engine_schedules(autoscaler->engine, state->shape))
            continue;
        if (!map_get(&reasons, state->shape->id))
            map_set_pointer(&reasons, state->shape->id, why_no_node(autoscaler, state->shape));
        add(autoscaler, (struct run_obstacle){ .goal = GOAL_ADD_NODE,
                                               .node = NONE,
                                               .pod = *pod,
                                               .reason = map_pointer(&reasons, state->shape->id) });
    }
    map_release(&reasons);
}

void record_obstacles(struct autoscaler *autoscaler)
{
    explain_nodes(autoscaler);
    explain_pods(autoscaler);
}
