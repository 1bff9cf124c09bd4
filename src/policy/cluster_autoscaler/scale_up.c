/* scale_up.c - which pool grows for the Pending pods, and by how many nodes
 *
 * For each node template, the pods are packed onto new nodes, largest pod first, next to the DaemonSet pods
 * that those nodes would run.  Each result is an option, and the expander picks one option. */
#include "policy/cluster_autoscaler/autoscaler.h"
#include "policy/cluster_autoscaler/declaration.h"

/* As upstream, a pod that is younger than this does not yet cause a scale-up, because more pods may
 * follow. */
#define NEW_POD_DELAY (2 * SECOND)

struct scale_up_option {
    uint32_t pool;
    const struct node_template *node_template;
    int32_t nodes, pods;
    double per_hour;       /* of one node, for the price expander */
    double waste;          /* the idle share of CPU plus the idle share of memory */
    int32_t nodes_in_zone; /* the number of nodes that are already in the template's zone */
};

/* Nodes only get fuller, so the search can start where the previous pod of the same shape was placed.
 * `places` maps each shape to that index. */
static bool place_on_from(struct cluster_snapshot *snapshot, struct map *places, uint32_t pod,
                          const index_vec *nodes)
{
    uint32_t shape = snapshot->cluster->pods.at[pod].shape->id;
    uint32_t position = cluster_snapshot_place(snapshot, pod, nodes, (size_t)map_get(places, shape));
    map_set(places, shape, position == NONE ? (int64_t)nodes->len : position);
    return position != NONE;
}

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

static void add_with_daemons(struct autoscaler *autoscaler, const struct node_template *node_template,
                             uint32_t slot)
{
    const struct object *node = autoscaler_new_node(autoscaler, node_template, slot);
    shape_list daemons = daemons_of_new_node(autoscaler, node_template, node);
    cluster_snapshot_add_node(&autoscaler->snapshot, node);
    EACH (shape, daemons)
        cluster_snapshot_add_daemon(&autoscaler->snapshot, *shape, node->id);
    vec_release(daemons);
}

/* The pods whose preemption victims are still terminating.  They need no new node, because room is being made
 * for them. */
static struct map preemptors(struct autoscaler *autoscaler)
{
    struct map pods = { 0 };
    size_t kept = 0;
    EACH (victim, autoscaler->victims) {
        const struct run_pod *row = &autoscaler->run->pods.at[*victim];
        if (row->ended != NEVER)
            continue;
        map_set(&pods, row->evictor, 1);
        autoscaler->victims.at[kept++] = *victim;
    }
    autoscaler->victims.len = kept;
    return pods;
}

static bool wants_node(struct autoscaler *autoscaler, uint32_t pod, const struct map *preempting)
{
    const struct shape *shape = autoscaler->snapshot.cluster->pods.at[pod].shape;
    return !shape->spec->gated && !is_expendable(shape) && !map_get(preempting, pod) &&
           engine_schedules(autoscaler->engine, shape);
}

index_vec place_waiting_pods(struct autoscaler *autoscaler)
{
    const struct cluster *cluster = autoscaler->snapshot.cluster;
    struct map preempting = preemptors(autoscaler);
    struct map places = { 0 };
    index_vec nodes = { 0 };
    index_vec unplaced = { 0 };
    size_t kept = 0;
    EACH (node, autoscaler->booting)
        add_with_daemons(autoscaler, autoscaler->managed_nodes.at[*node].node_template,
                         autoscaler->managed_nodes.at[*node].slot);
    if (autoscaler->waiting.len)
        EACH (node, cluster->nodes_by_rank)
            if (cluster->nodes[*node])
                vec_push(nodes, *node);
    EACH (each, autoscaler->waiting) {
        uint32_t pod = *each;
        if (!cluster->pods.at[pod].shape || cluster->pods.at[pod].node != NONE)
            continue;
        autoscaler->waiting.at[kept++] = pod;
        usec settled = autoscaler->run->pods.at[pod].created + NEW_POD_DELAY;
        if (!wants_node(autoscaler, pod, &preempting) ||
            place_on_from(&autoscaler->snapshot, &places, pod, &nodes))
            continue;
        if (settled > engine_now(autoscaler->engine))
            autoscaler_set_timer(autoscaler, settled, true);
        else
            vec_push(unplaced, pod);
    }
    autoscaler->waiting.len = kept;
    map_release(&preempting);
    map_release(&places);
    vec_release(nodes);
    return unplaced;
}

/* The first empty slot at or after `slot`, or the pool's max if there is none. */
static uint32_t free_slot(const struct autoscaler *autoscaler, uint32_t pool, uint32_t slot)
{
    for (; slot < (uint32_t)autoscaler->pools->plans.at[pool].max; slot++) {
        uint32_t node = new_nodes_id(&autoscaler->new_nodes, pool, slot);
        if (node == NONE || autoscaler->managed_nodes.at[node].phase == NODE_ABSENT)
            break;
    }
    return slot;
}

struct sized_pod {
    uint32_t pod;
    double size;
};

typedef VEC(struct sized_pod) sized_pods;

static int largest_first(const void *left, const void *right)
{
    const struct sized_pod *a = left;
    const struct sized_pod *b = right;
    return a->size != b->size ? COMPARE(b->size, a->size) : COMPARE(a->pod, b->pod);
}

/* A pod's size is its share of the node's CPU plus its share of the node's memory. */
static sized_pods by_size(const struct cluster *cluster, const index_vec *pods, const struct object *node)
{
    sized_pods sized = { 0 };
    EACH (pod, *pods) {
        double size = 0;
        for (uint32_t resource = RESOURCE_CPU; resource <= RESOURCE_MEMORY; resource++)
            size += (double)amount_of(cluster->pods.at[*pod].shape->spec->requests->needs, resource) /
                    (double)MAX(1, amount_of(node->node->allocatable, resource));
        vec_push(sized, (struct sized_pod){ *pod, size });
    }
    vec_sort(sized, largest_first);
    return sized;
}

static int32_t nodes_in_zone(const struct cluster *cluster, const struct object *node)
{
    sym zone = labels_get(node->labels, cluster->catalog->zone_key);
    int32_t count = 0;
    for (uint32_t other = 0; other < cluster->node_slots; other++)
        count += cluster->nodes[other] &&
                 labels_get(cluster->nodes[other]->labels, cluster->catalog->zone_key) == zone;
    return count;
}

static struct scale_up_option estimate_option(struct autoscaler *autoscaler, uint32_t pool,
                                              const struct node_template *node_template,
                                              const index_vec *pods)
{
    struct cluster_snapshot *snapshot = &autoscaler->snapshot;
    const struct pool_plan *plan = &autoscaler->pools->plans.at[pool];
    const struct object *example = autoscaler_new_node(autoscaler, node_template, 0);
    struct scale_up_option option = {
        .pool = pool,
        .per_hour = autoscaler->pools->expander == EXPAND_PRICE
                        ? pricing_lookup(autoscaler->run->catalog, &autoscaler->pricing, example).per_hour
                        : 0,
        .node_template = node_template,
        .nodes_in_zone = nodes_in_zone(snapshot->cluster, example)
    };
    sized_pods sized = by_size(snapshot->cluster, pods, example);
    struct map places = { 0 };
    struct map unfit_shapes = { 0 }; /* the shapes that do not fit even a new node */
    index_vec nodes = { 0 };
    size_t start = snapshot->undo.len;
    uint32_t slot = free_slot(autoscaler, pool, 0);
    double filled = 0;
    EACH (each, sized) {
        uint32_t shape = snapshot->cluster->pods.at[each->pod].shape->id;
        bool placed = place_on_from(snapshot, &places, each->pod, &nodes);
        if (!placed && autoscaler->sizes[pool] + (int32_t)nodes.len < plan->max &&
            slot < (uint32_t)plan->max && !map_get(&unfit_shapes, shape)) {
            size_t mark = snapshot->undo.len;
            add_with_daemons(autoscaler, node_template, slot);
            vec_push(nodes, autoscaler_new_node(autoscaler, node_template, slot)->id);
            placed = cluster_snapshot_place(snapshot, each->pod, &nodes, nodes.len - 1) != NONE;
            slot = free_slot(autoscaler, pool, slot + placed);
            nodes.len -= !placed;
            map_set(&unfit_shapes, shape, !placed);
            cluster_snapshot_undo_to(snapshot, placed ? snapshot->undo.len : mark);
        }
        option.pods += placed;
        filled += placed ? each->size : 0;
    }
    option.nodes = (int32_t)nodes.len;
    option.waste = 2 - filled / (double)MAX(1, nodes.len);
    cluster_snapshot_undo_to(snapshot, start);
    map_release(&places);
    map_release(&unfit_shapes);
    vec_release(nodes);
    vec_release(sized);
    return option;
}

/* Lower is better. */
static double expander_cost(enum expander expander, const struct scale_up_option *option)
{
    switch (expander) {
    case EXPAND_MOST_PODS:
        return -option->pods;
    case EXPAND_PRICE:
        return option->per_hour * option->nodes / option->pods;
    case EXPAND_PRIORITY:
        return option->pool;
    default:
        return option->waste;
    }
}

/* Upstream breaks ties at random. podsim prefers the option with less waste, and then the zone with fewer
 * nodes. */
static bool is_better(enum expander expander, const struct scale_up_option *a,
                      const struct scale_up_option *b)
{
    if (expander_cost(expander, a) != expander_cost(expander, b))
        return expander_cost(expander, a) < expander_cost(expander, b);
    return a->waste != b->waste ? a->waste < b->waste : a->nodes_in_zone < b->nodes_in_zone;
}

bool can_come_up(struct autoscaler *autoscaler, const struct node_template *node_template)
{
    return autoscaler->run->trace->demand.outages.len == 0 ||
           engine_can_add_node(autoscaler->engine, autoscaler_new_node(autoscaler, node_template, 0));
}

static void launch(struct autoscaler *autoscaler, uint32_t pool, const struct node_template *node_template)
{
    const struct pool_plan *plan = &autoscaler->pools->plans.at[pool];
    const struct settings *settings = &autoscaler->run->settings;
    usec now = engine_now(autoscaler->engine);
    uint32_t slot = free_slot(autoscaler, pool, 0);
    if (slot == (uint32_t)plan->max) /* nodes that are being removed still occupy the other slots */
        return;
    if (!can_come_up(autoscaler, node_template))
        return;
    uint32_t node = autoscaler_new_node(autoscaler, node_template, slot)->id;
    usec delay = plan->boot_delay == NEVER || own_origin(settings, &boot_delay_setting) == FROM_COMMAND_LINE
                     ? own_duration(settings, &boot_delay_setting)
                     : plan->boot_delay;
    autoscaler->managed_nodes.at[node] = (struct managed_node){ .phase = NODE_BOOTING,
                                                                .due = now + delay,
                                                                .node_template = node_template,
                                                                .slot = slot,
                                                                .unneeded_since = NEVER };
    vec_push(autoscaler->booting, node);
    autoscaler->sizes[pool]++;
    autoscaler->epoch++;
    autoscaler->no_scale_down_until =
        MAX(autoscaler->no_scale_down_until, now + own_duration(settings, &delay_after_add_setting));
}

/* In a real cluster, the cloud provider's node group does this, not the autoscaler. */
void grow_to_minimum(struct autoscaler *autoscaler)
{
    for (uint32_t pool = 0; pool < autoscaler->pools->plans.len; pool++) {
        const struct pool_plan *plan = &autoscaler->pools->plans.at[pool];
        if (engine_now(autoscaler->engine) < plan->complete_at)
            continue;
        for (int32_t size = autoscaler->sizes[pool]; size < plan->min; size++)
            launch(autoscaler, pool, &plan->node_templates.at[(size_t)size % plan->node_templates.len]);
    }
}

static bool would_take_any(const struct cluster *cluster, const struct object *example, const index_vec *pods)
{
    EACH (pod, *pods) {
        const struct pod_spec *spec = cluster->pods.at[*pod].shape->spec;
        bool fits = node_rules_select(spec->node_rules, example) &&
                    node_rules_tolerate_node(spec->node_rules, example);
        EACH (need, spec->requests->needs)
            fits &= need->value <= amount_of(example->node->allocatable, need->resource);
        if (fits)
            return true;
    }
    return false;
}

bool grow_for_pods(struct autoscaler *autoscaler, const index_vec *pods)
{
    struct scale_up_option best = { 0 };
    for (uint32_t pool = 0; pool < autoscaler->pools->plans.len && pods->len; pool++) {
        const struct pool_plan *plan = &autoscaler->pools->plans.at[pool];
        EACH (node_template, plan->node_templates) {
            if (!can_come_up(autoscaler, node_template))
                continue;
            if (autoscaler->sizes[pool] >= plan->max) {
                autoscaler->exhausted[pool] =
                    autoscaler->exhausted[pool] ||
                    would_take_any(autoscaler->snapshot.cluster,
                                   autoscaler_new_node(autoscaler, node_template, 0), pods);
                continue;
            }
            struct scale_up_option option = estimate_option(autoscaler, pool, node_template, pods);
            if (option.nodes && (!best.nodes || is_better(autoscaler->pools->expander, &option, &best)))
                best = option;
        }
    }
    for (int32_t i = 0; i < best.nodes; i++)
        launch(autoscaler, best.pool, best.node_template);
    if (best.nodes && autoscaler->shrank)
        autoscaler_count_reversal(autoscaler);
    autoscaler->shrank &= !best.nodes;
    return best.nodes;
}

void finish_booting(struct autoscaler *autoscaler)
{
    for (size_t i = 0; i < autoscaler->booting.len;) {
        uint32_t node = autoscaler->booting.at[i];
        struct managed_node managed = autoscaler->managed_nodes.at[node];
        if (managed.due > engine_now(autoscaler->engine)) {
            i++;
            continue;
        }
        index_vec_remove(&autoscaler->booting, node);
        if (!can_come_up(autoscaler, managed.node_template)) {
            autoscaler->managed_nodes.at[node].phase = NODE_ABSENT;
            autoscaler->sizes[managed.node_template->pool]--;
            autoscaler->epoch++;
            continue;
        }
        engine_put_object(autoscaler->engine,
                          autoscaler_new_node(autoscaler, managed.node_template, managed.slot));
        EACH (task, managed.node_template->daemons)
            engine_add_daemon(autoscaler->engine, *task, node);
        autoscaler->counts->added++;
    }
}
