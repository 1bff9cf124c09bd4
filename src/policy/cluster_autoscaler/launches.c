/* launches.c - a new node, from the request for it until it is ready */
#include "policy/cluster_autoscaler/autoscaler.h"

shape_list daemons_of_new_node(const struct autoscaler *autoscaler, const struct node_template *node_template,
                               const struct object *node)
{
    const struct demand *demand = &autoscaler->run->trace->demand;
    struct map seen = { 0 };
    shape_list daemons = { 0 };
    EACH (task, node_template->daemons)
        vec_push(daemons, demand->tasks.at[*task].shape);
    for (size_t i = autoscaler->pools->daemon_steps.len; i-- > 0;) {
        const struct step *step = &autoscaler->pools->daemon_steps.at[i];
        if (step->time > engine_now(autoscaler->engine) || map_add(&seen, step->subject, 1) > 1 ||
            step->type == STEP_WORKLOAD_GONE)
            continue;
        const struct shape *shape =
            demand->workloads.at[step->subject].revisions.at[step->workload.revision].shape;
        if (node_rules_select(shape->spec->node_rules, node) &&
            node_rules_tolerate_node(shape->spec->node_rules, node))
            vec_push(daemons, shape);
    }
    map_release(&seen);
    return daemons;
}

uint32_t add_with_daemons(struct autoscaler *autoscaler, const struct node_template *node_template,
                          uint32_t slot)
{
    const struct object *node = autoscaler_new_node(autoscaler, node_template, slot);
    shape_list daemons = daemons_of_new_node(autoscaler, node_template, node);
    cluster_snapshot_put_node(&autoscaler->snapshot, node);
    EACH (shape, daemons)
        cluster_snapshot_add_daemon(&autoscaler->snapshot, *shape, node->id);
    vec_release(daemons);
    return node->id;
}

uint32_t free_slot(const struct autoscaler *autoscaler, uint32_t pool, uint32_t slot)
{
    for (; slot < (uint32_t)autoscaler->pools->plans.at[pool].max; slot++) {
        uint32_t node = new_nodes_id(&autoscaler->new_nodes, pool, slot);
        if (node == NONE || autoscaler->managed_nodes.at[node].phase == NODE_ABSENT)
            break;
    }
    return slot;
}

bool can_come_up(struct autoscaler *autoscaler, const struct node_template *node_template)
{
    return !engine_has_outages(autoscaler->engine) ||
           engine_can_add_node(autoscaler->engine, autoscaler_new_node(autoscaler, node_template, 0));
}

bool launch_in_pool(struct autoscaler *autoscaler, const struct node_template *node_template, const char *why)
{
    uint32_t pool = node_template->pool;
    const struct pool_plan *plan = &autoscaler->pools->plans.at[pool];
    const struct settings *settings = &autoscaler->run->settings;
    usec now = engine_now(autoscaler->engine);
    uint32_t slot = free_slot(autoscaler, pool, 0);
    /* Nodes that are being removed still occupy their slots. */
    if (autoscaler->sizes[pool] >= plan->max || slot == (uint32_t)plan->max ||
        !can_come_up(autoscaler, node_template))
        return false;
    uint32_t node = autoscaler_new_node(autoscaler, node_template, slot)->id;
    usec delay = plan->boot_delay == NEVER || own_origin(settings, &boot_delay_setting) == FROM_COMMAND_LINE
                     ? own_duration(settings, &boot_delay_setting)
                     : plan->boot_delay;
    autoscaler->managed_nodes.at[node] =
        (struct managed_node){ .phase = NODE_BOOTING,
                               .due = now + MAX(0, delay - own_duration(settings, &not_ready_time_setting)),
                               .node_template = node_template,
                               .slot = slot,
                               .launch = (uint32_t)autoscaler->run->launches.len,
                               .ready_at = now + delay,
                               .unneeded_since = NEVER };
    vec_push(autoscaler->run->launches, (struct run_launch){ now, NEVER, node, why });
    vec_push(autoscaler->booting, node);
    autoscaler->sizes[pool]++;
    autoscaler->epoch++;
    autoscaler_delay_scale_down(autoscaler, pool, &delay_after_add_setting);
    return true;
}

/* In a real cluster, the cloud provider's node group does this, not the autoscaler. */
void grow_to_minimum(struct autoscaler *autoscaler)
{
    struct run *run = autoscaler->run;
    for (uint32_t pool = 0; pool < autoscaler->pools->plans.len; pool++) {
        const struct pool_plan *plan = &autoscaler->pools->plans.at[pool];
        if (engine_now(autoscaler->engine) < plan->complete_at)
            continue;
        for (int32_t size = autoscaler->sizes[pool]; size < plan->min; size++)
            if (launch_in_pool(autoscaler, &plan->node_templates.at[(size_t)size % plan->node_templates.len],
                               NULL))
                vec_last(run->launches).why = run_format(
                    run, "the pool %s was below its min of %d",
                    catalog_text(run->catalog, autoscaler->pricing.pools.at[pool].name), plan->min);
    }
}

static void join_cluster(struct autoscaler *autoscaler, uint32_t node)
{
    struct managed_node *managed = &autoscaler->managed_nodes.at[node];
    const struct node_template *node_template = managed->node_template;
    if (!can_come_up(autoscaler, node_template)) {
        autoscaler->managed_nodes.at[node].phase = NODE_ABSENT;
        index_vec_remove(&autoscaler->booting, node);
        autoscaler->sizes[node_template->pool]--;
        autoscaler->epoch++;
        return;
    }
    managed = &autoscaler->managed_nodes.at[node]; /* can_come_up may have moved the list */
    managed->phase = NODE_STARTING;
    managed->due = managed->ready_at;
    bool is_ready = managed->due <= engine_now(autoscaler->engine);
    const struct object *object = autoscaler_new_node(autoscaler, node_template, managed->slot);
    engine_put_object(autoscaler->engine, is_ready ? object
                                                   : new_nodes_with_taint(&autoscaler->new_nodes, object,
                                                                          NOT_READY_TAINT, "NoSchedule"));
}

static void become_ready(struct autoscaler *autoscaler, uint32_t node)
{
    const struct managed_node managed = autoscaler->managed_nodes.at[node];
    const struct object *current = autoscaler->snapshot.cluster->nodes[node];
    const struct object *ready = new_nodes_with_taint(&autoscaler->new_nodes, current, NOT_READY_TAINT, NULL);
    autoscaler->run->launches.at[managed.launch].ready = engine_now(autoscaler->engine);
    autoscaler->managed_nodes.at[node] =
        (struct managed_node){ .phase = NODE_SERVING, .unneeded_since = NEVER };
    index_vec_remove(&autoscaler->booting, node);
    if (ready != current)
        engine_put_object(autoscaler->engine, ready);
    EACH (task, managed.node_template->daemons)
        engine_add_daemon(autoscaler->engine, *task, node);
}

void follow_boots(struct autoscaler *autoscaler)
{
    for (size_t i = 0; i < autoscaler->booting.len;) {
        uint32_t node = autoscaler->booting.at[i];
        if (autoscaler->managed_nodes.at[node].due > engine_now(autoscaler->engine))
            i++;
        else if (autoscaler->managed_nodes.at[node].phase == NODE_BOOTING)
            join_cluster(autoscaler, node);
        else
            become_ready(autoscaler, node);
    }
}
