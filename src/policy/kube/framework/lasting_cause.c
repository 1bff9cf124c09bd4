/* lasting_cause.c - why a pod could use no node, even if every node were empty
 *
 * The nodes are narrowed step by step, from what the pod asks for to what soonest changes, and the step that
 * leaves none is the cause.  Another pool's taint removes only that pool, so it is not blamed while the pod's
 * own pool is cordoned, or lies outside its volume's zone. */
#include "policy/kube/framework/framework_internal.h"

/* SUPPLY: the node offers every kind of resource that the pod requests. */
enum node_test {
    TEST_SELECTOR,
    TEST_SUPPLY,
    TEST_TAINTS,
    TEST_SIZE,
    TEST_VOLUMES,
    TEST_ZONES,
    TEST_CORDON,
    ALL_PASSED
};

struct narrowing {
    struct framework *framework;
    amounts needs;
    const struct call *selector, *taints, *volumes, *cordon, *room; /* NULL for a filter that is off */
    const struct call *volume_zones;
    enum node_test furthest;
    uint32_t too_small[MOST_REASONS]; /* by need, among the nodes that came furthest */
    bool some_is_large;               /* among the selected nodes */
};

/* A run that was read back has no workloads, and knows a DaemonSet's pod only by its `only_node`. */
void framework_explain_for(struct framework *framework, const struct run *run)
{
    framework->explained = run;
    framework->daemon_room.run = run && !run->trace ? run : NULL;
    if (run && run->trace)
        EACH (workload, run->trace->demand.workloads)
            if (workload->kind == KIND_DAEMON_SET)
                framework->daemon_room.run = run;
}

static bool is_daemon(const struct run *run, uint32_t id)
{
    const struct run_pod *pod = id < run->pods.len ? &run->pods.at[id] : NULL;
    if (!pod || !run->trace)
        return pod && pod->extras->only_node != NONE;
    return pod->workload != NONE && run->trace->demand.workloads.at[pod->workload].kind == KIND_DAEMON_SET;
}

static void follow_daemons(struct daemon_room *room, const struct cluster *cluster)
{
    size_t resources = cluster->catalog->resources.len;
    size_t bytes = resources * sizeof(int64_t);
    if (!room->run || room->cursor == cluster->touches)
        return;
    vec_extend(room->taken, cluster->node_slots * resources);
    cluster_touched_since(cluster, &room->cursor, &room->touched);
    EACH (node, room->touched) {
        room->sums.len = 0;
        vec_extend(room->sums, resources);
        EACH (pod, cluster->pods_on_node[*node])
            if (is_daemon(room->run, *pod) && !cluster_pod(cluster, *pod)->terminating)
                EACH (need, cluster_pod(cluster, *pod)->shape->spec->requests->needs)
                    room->sums.at[need->resource] += need->value;
        int64_t *taken = vec_address(room->taken, *node * resources);
        room->revision += memcmp(taken, vec_address(room->sums, 0), bytes) != 0;
        memcpy(taken, room->sums.at, bytes);
    }
}

static int64_t taken_by_daemons(const struct framework *framework, uint32_t node, uint32_t resource)
{
    size_t cell = node * framework->cluster->catalog->resources.len + resource;
    return cell < framework->daemon_room.taken.len ? framework->daemon_room.taken.at[cell] : 0;
}

int64_t framework_node_size(struct framework *framework, uint32_t node, uint32_t resource)
{
    follow_daemons(&framework->daemon_room, framework->cluster);
    return framework->cluster->allocatable[resource][node] - taken_by_daemons(framework, node, resource);
}

uint64_t lasting_cause_stamp(struct framework *framework)
{
    follow_daemons(&framework->daemon_room, framework->cluster);
    return 1 + framework->cluster->nodes_revision + framework->daemon_room.revision;
}

static filter_status ask(const struct call *call, uint32_t node)
{
    return call ? call->plugin->filter(call, node) : 0;
}

static bool has_only_cordon_taint(const struct narrowing *narrowing, uint32_t node)
{
    const struct cluster *cluster = narrowing->framework->cluster;
    EACH (taint, cluster->nodes[node]->node->taints)
        if (taint->key != cluster->catalog->cordon_key && taint->effect != EFFECT_PREFER_NO_SCHEDULE &&
            !node_rules_tolerate(narrowing->framework->cycle.shape->spec->node_rules, taint))
            return false;
    return true;
}

/* The first test that a selected node fails.  *small gets a bit for each need that exceeds the node's size.
 */
static enum node_test test_node(const struct narrowing *narrowing, uint32_t node, uint64_t *small)
{
    struct framework *framework = narrowing->framework;
    uint64_t absent = 0;
    EACH_BIT (i, filter_status_reasons(ask(narrowing->room, node))) {
        struct amount need = narrowing->needs.at[i];
        if (need.resource == RESOURCE_PODS)
            continue;
        *small |= need.value > framework_node_size(framework, node, need.resource) ? BIT(i) : 0;
        absent |= framework->cluster->allocatable[need.resource][node] == 0 ? BIT(i) : 0;
    }
    if (absent) {
        *small = absent;
        return TEST_SUPPLY;
    }
    bool tainted = ask(narrowing->taints, node);
    if (tainted && !has_only_cordon_taint(narrowing, node))
        return TEST_TAINTS;
    if (*small)
        return TEST_SIZE;
    if (ask(narrowing->volumes, node))
        return TEST_VOLUMES;
    if (ask(narrowing->volume_zones, node))
        return TEST_ZONES;
    return tainted || ask(narrowing->cordon, node) ? TEST_CORDON : ALL_PASSED;
}

static void consider(struct narrowing *narrowing, uint32_t node)
{
    uint64_t small = 0;
    if (!narrowing->framework->cluster->nodes[node] || ask(narrowing->selector, node))
        return;
    enum node_test failed = test_node(narrowing, node, &small);
    narrowing->some_is_large |= !small;
    if (failed > narrowing->furthest)
        memset(narrowing->too_small, 0, sizeof narrowing->too_small);
    narrowing->furthest = MAX(narrowing->furthest, failed);
    EACH_BIT (i, failed == narrowing->furthest ? small : 0)
        narrowing->too_small[i]++;
}

static struct reason shortage_of_nodes(void)
{
    static const char detail[] = "nodes";
    return (struct reason){ CAUSE_SHORTAGE, detail, NEVER };
}

static struct reason too_large(const struct framework *framework, uint32_t resource)
{
    return (struct reason){ CAUSE_OVERSIZED, catalog_resource_name(framework->cluster->catalog, resource),
                            NEVER };
}

/* The cause if the pod had only the nodes that an autoscaler may add: a shortage if one of them would do, and
 * CAUSES if it selects and tolerates none.  A new node is taken to get the DaemonSet pods of the node that it
 * copies. */
static struct reason cause_on_new_nodes(const struct framework *framework)
{
    const struct pod_spec *spec = framework->cycle.shape->spec;
    struct reason reason = because(CAUSES);
    if (!framework->explained)
        return reason;
    EACH (model, framework->explained->addable_nodes) {
        uint32_t lacking = NONE;
        if (!node_rules_select(spec->node_rules, *model) ||
            !node_rules_tolerate_node(spec->node_rules, *model))
            continue;
        EACH (need, spec->requests->needs)
            if (lacking == NONE &&
                need->value > amount_of((*model)->node->allocatable, need->resource) -
                                  taken_by_daemons(framework, (*model)->id, need->resource))
                lacking = need->resource;
        if (lacking == NONE)
            return shortage_of_nodes();
        reason = too_large(framework, lacking);
    }
    return reason;
}

static struct reason blame(const struct narrowing *narrowing)
{
    const struct framework *framework = narrowing->framework;
    enum node_test failed = narrowing->furthest;
    if (failed == ALL_PASSED)
        return because(CAUSES);
    if (failed == TEST_ZONES)
        return ruled_out_by(&volume_zone_plugin);
    if (failed >= TEST_VOLUMES)
        return ruled_out_by(failed == TEST_VOLUMES ? &volume_binding_plugin : &node_unschedulable_plugin);
    struct reason if_grown = framework->cycle.outside ? because(CAUSES) : cause_on_new_nodes(framework);
    if (failed == TEST_SELECTOR || (failed == TEST_TAINTS && narrowing->some_is_large)) {
        if (if_grown.cause == CAUSE_SHORTAGE ||
            (if_grown.cause == CAUSE_OVERSIZED && failed == TEST_SELECTOR))
            return if_grown;
        if (framework->cluster->node_count == 0)
            return shortage_of_nodes();
        if (failed == TEST_TAINTS)
            return ruled_out_by(&taint_toleration_plugin);
        return ruled_out_by(framework->cycle.outside ? framework->call[framework->narrowed_by].plugin
                                                     : &node_affinity_plugin);
    }
    size_t most = 0;
    for (size_t i = 1; i < narrowing->needs.len; i++)
        most = narrowing->too_small[i] > narrowing->too_small[most] ? i : most;
    struct reason reason = too_large(framework, narrowing->needs.at[most].resource);
    reason.cause = if_grown.cause == CAUSE_SHORTAGE ? CAUSE_SHORTAGE : CAUSE_OVERSIZED;
    return reason;
}

struct reason cycle_lasting_cause(struct framework *framework)
{
    const struct cycle *cycle = &framework->cycle;
    struct narrowing narrowing = { .framework = framework, .needs = cycle->shape->spec->requests->needs };
    if (cycle->refusal)
        return ruled_out_by(framework->call[framework->narrowed_by].plugin);
    follow_daemons(&framework->daemon_room, framework->cluster);
    EACH (index, framework->filters) {
        const struct call *call = &framework->call[*index];
        narrowing.selector = call->plugin == &node_affinity_plugin ? call : narrowing.selector;
        narrowing.taints = call->plugin == &taint_toleration_plugin ? call : narrowing.taints;
        narrowing.volumes = call->plugin == &volume_binding_plugin ? call : narrowing.volumes;
        narrowing.volume_zones = call->plugin == &volume_zone_plugin ? call : narrowing.volume_zones;
        narrowing.cordon = call->plugin == &node_unschedulable_plugin ? call : narrowing.cordon;
        narrowing.room = call->plugin->checks_resources ? call : narrowing.room;
    }
    size_t count = cycle->outside ? cycle->named.len : framework->cluster->node_slots;
    for (uint32_t i = 0; i < count && narrowing.furthest != ALL_PASSED; i++)
        consider(&narrowing, cycle->outside ? cycle->named.at[i] : i);
    return blame(&narrowing);
}

struct reason framework_lasting_cause(struct framework *framework, uint32_t pod, uint32_t profile)
{
    cycle_begin(framework, pod, profile);
    cycle_pre_filter(framework);
    return cycle_lasting_cause(framework);
}
