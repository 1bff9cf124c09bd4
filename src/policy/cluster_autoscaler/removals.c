/* removals.c - a node that the autoscaler removes: its cordon, a short delay, its drain and its deletion */
#include "policy/cluster_autoscaler/autoscaler.h"

/* Upstream's constants. */
#define DRAIN_POLL (5 * SECOND)
#define EVICTION_HEADROOM (30 * SECOND)

struct pods_left {
    int active, stopping;
};

static struct pods_left pods_left_on(const struct autoscaler *autoscaler, uint32_t node)
{
    const struct cluster *cluster = autoscaler->snapshot.cluster;
    struct pods_left left = { 0 };
    EACH (pod, cluster->pods_on_node[node])
        if (!engine_stays_on_node(autoscaler->engine, *pod) &&
            long_terminating_from(autoscaler, *pod) > engine_now(autoscaler->engine))
            ++*(cluster_pod(cluster, *pod)->terminating ? &left.stopping : &left.active);
    return left;
}

void start_removal(struct autoscaler *autoscaler, uint32_t node, bool needs_drain)
{
    uint32_t pool = autoscaler_pool(autoscaler, node);
    autoscaler->managed_nodes.at[node] = (struct managed_node){
        .phase = NODE_LEAVING,
        .due =
            engine_now(autoscaler->engine) + own_duration(&autoscaler->run->settings, &delete_delay_setting),
        .drain_began = NEVER,
        .needs_drain = needs_drain,
        .was_cordoned = autoscaler->snapshot.cluster->nodes[node]->node->unschedulable,
        .unneeded_since = NEVER,
    };
    autoscaler->sizes[pool]--;
    autoscaler->epoch++;
    vec_push(autoscaler->leaving, node);
    autoscaler_delay_scale_down(autoscaler, pool, &delay_after_delete_setting);
    engine_cordon(autoscaler->engine, node, true, "autoscaler");
}

static void delete_node(struct autoscaler *autoscaler, uint32_t node)
{
    const char *reason = autoscaler->managed_nodes.at[node].needs_drain ? "Underutilized" : "Empty";
    vec_push(autoscaler->run->node_removals,
             (struct run_node_removal){ node, is_unready(autoscaler, node) ? "Unready" : reason,
                                        engine_now(autoscaler->engine) });
    engine_drop_object(autoscaler->engine, KIND_NODE, node);
    autoscaler->managed_nodes.at[node].overruled = true;
    autoscaler->shrank = true;
}

static void give_up_drain(struct autoscaler *autoscaler, uint32_t node)
{
    struct managed_node *managed = &autoscaler->managed_nodes.at[node];
    uint32_t pool = autoscaler_pool(autoscaler, node);
    bool was_cordoned = managed->was_cordoned;
    *managed = (struct managed_node){ .phase = NODE_SERVING, .unneeded_since = NEVER };
    index_vec_remove(&autoscaler->leaving, node);
    autoscaler->sizes[pool]++;
    autoscaler->epoch++;
    autoscaler_delay_scale_down(autoscaler, pool, &delay_after_failure_setting);
    autoscaler_count_reversal(autoscaler);
    engine_cordon(autoscaler->engine, node, was_cordoned, "autoscaler");
}

static void follow_removal(struct autoscaler *autoscaler, uint32_t node)
{
    const struct settings *settings = &autoscaler->run->settings;
    usec now = engine_now(autoscaler->engine);
    if (autoscaler->managed_nodes.at[node].drain_began == NEVER) {
        autoscaler->managed_nodes.at[node].drain_began = now;
        if (pods_left_on(autoscaler, node).active)
            engine_drain(autoscaler->engine, node, NULL);
    }
    struct pods_left left = pods_left_on(autoscaler, node);
    usec limit = left.active
                     ? own_duration(settings, &max_eviction_time_setting)
                     : (usec)own_value(settings, &max_termination_setting) * SECOND + EVICTION_HEADROOM;
    if (left.active + left.stopping > 0 && now < autoscaler->managed_nodes.at[node].drain_began + limit)
        autoscaler->managed_nodes.at[node].due = now + DRAIN_POLL;
    else if (left.active == 0)
        delete_node(autoscaler, node);
    else
        give_up_drain(autoscaler, node);
}

void follow_removals(struct autoscaler *autoscaler)
{
    for (size_t i = autoscaler->leaving.len; i-- > 0;)
        if (autoscaler->managed_nodes.at[autoscaler->leaving.at[i]].due <= engine_now(autoscaler->engine))
            follow_removal(autoscaler, autoscaler->leaving.at[i]);
}
