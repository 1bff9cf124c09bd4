/* launches.c - check the nodes that a recorded Karpenter launched against podsim's plan for the recorded
 * state
 *
 * The NodeClaims of one batch are checked together, and each planned node accounts for at most one of them.
 * Upstream breaks ties between zones at random, so a batch is planned with several draws, and the closest
 * plan counts. */
#include "analysis/verify/verifier.h"
#include "policy/karpenter/solver.h"

#define BATCH_GAP (500 * MILLISECOND)
enum { DRAWS = 16 };

struct recorded_launch {
    const struct version *claim; /* its first version */
    const struct object *node;   /* as it was when it became ready; NULL if it never joined */
};

struct launch_check {
    const struct trace *trace;
    const struct karpenter_config *config;
    struct planner planner;
    VEC(struct recorded_launch) launches;
    struct map refused; /* the pods that the scheduler has found unschedulable */
    struct map ready;   /* the nodes that have finished booting */
};

static bool is_booting(const struct launch_check *check, const struct object *node, usec time)
{
    const struct node_pool *pool = pool_named(check->config, pool_name_of(check->config, node), time);
    return pool && node_is_booting(&check->trace->catalog, pool->spec, node);
}

static void list_launches(struct launch_check *check)
{
    struct map nodes = { 0 };  /* struct object, by name */
    struct map claims = { 0 }; /* an index into `launches`, by name */
    EACH (version, check->trace->history.versions) {
        const struct object *object = version->object;
        const struct object *earlier = map_pointer(&nodes, object->name);
        if (object->kind == KIND_NODE && (!earlier || is_booting(check, earlier, version->time)))
            map_set_pointer(&nodes, object->name, object);
    }
    EACH (version, check->trace->history.versions) {
        const struct object *claim = version->object;
        if (claim->kind != KIND_NODE_CLAIM)
            continue;
        if (map_index(&claims, claim->name) == NONE && !version->found &&
            version->write->source == SOURCE_LOG) {
            map_set_index(&claims, claim->name, check->launches.len);
            vec_push(check->launches, (struct recorded_launch){ .claim = version });
        }
        const struct object *node = map_pointer(&nodes, *(const sym *)claim->decoded);
        if (node && map_index(&claims, claim->name) != NONE)
            vec_address(check->launches, map_index(&claims, claim->name))->node = node;
    }
    map_release(&nodes);
    map_release(&claims);
}

static int by_creation(const void *left, const void *right)
{
    const struct version *a = ((const struct recorded_launch *)left)->claim;
    const struct version *b = ((const struct recorded_launch *)right)->claim;
    return a->received != b->received ? COMPARE(a->received, b->received) : COMPARE(a, b);
}

static void follow(struct launch_check *check, const struct timeline_entry *entry)
{
    const struct object *node = change_node(&entry->change);
    cluster_apply(check->planner.cluster, &entry->change);
    if (entry->event && entry->event->type == POD_REFUSED)
        map_set(&check->refused, entry->change.id, 1);
    if (node && !is_booting(check, node, entry->time))
        map_set(&check->ready, node->id, 1);
}

static void add_host(const struct launch_check *check, struct plan *plan, const struct object *node,
                     bool is_booting)
{
    const struct instance_type *type = instance_type_of(check->config, &check->trace->catalog, node);
    vec_push(plan->hosts, (struct host){ .node = node,
                                         .pool = pool_named(check->config, pool_name_of(check->config, node),
                                                            check->planner.now),
                                         .capacity = type ? type->capacity : node->node->allocatable,
                                         .is_booting = is_booting });
}

static int by_readiness_and_name(const void *left, const void *right, void *catalog)
{
    const struct host *a = left;
    const struct host *b = right;
    return a->is_booting != b->is_booting
               ? COMPARE(a->is_booting, b->is_booting)
               : strcmp(catalog_text(catalog, a->node->name), catalog_text(catalog, b->node->name));
}

static bool needs_node(const struct launch_check *check, uint32_t id)
{
    const struct cluster *cluster = check->planner.cluster;
    const struct pod *pod = cluster_pod(cluster, id);
    uint32_t workload = check->trace->history.pods.at[id].workload;
    if (!pod->shape || pod->terminating ||
        (workload != NONE && check->trace->demand.workloads.at[workload].kind == KIND_DAEMON_SET))
        return false;
    if (pod->node == NONE)
        return pod->nominated == NONE && map_get(&check->refused, id);
    return cluster->nodes[pod->node] &&
           node_is_marked_for_removal(cluster->catalog, cluster->nodes[pod->node]);
}

/* Plan as things stood before the launch at index `first`. */
static struct plan plan_before(struct launch_check *check, size_t first, uint64_t seed)
{
    const struct cluster *cluster = check->planner.cluster;
    struct plan plan = { .planner = &check->planner, .seed = seed };
    for (uint32_t id = 0; id < cluster->node_slots; id++)
        if (cluster->nodes[id] && map_get(&check->ready, id) &&
            !node_is_marked_for_removal(cluster->catalog, cluster->nodes[id]))
            add_host(check, &plan, cluster->nodes[id], false);
    for (size_t i = 0; i < first; i++) {
        const struct object *node = check->launches.at[i].node;
        if (node && !map_get(&check->ready, node->id) && !is_booting(check, node, check->planner.now))
            add_host(check, &plan, node, true);
    }
    vec_sort_with(plan.hosts, by_readiness_and_name, cluster->catalog);
    for (uint32_t pod = 0; pod < cluster->pods.len; pod++)
        if (needs_node(check, pod))
            vec_push(plan.pods, (struct planned_pod){ .pod = pod });
    plan_solve(&plan);
    return plan;
}

static bool is_cheapest(const struct launch_check *check, const struct new_node *planned,
                        const struct object *node)
{
    const struct node_pool *pool = planned->index->pool;
    const struct instance_type *type = instance_type_of(check->config, &check->trace->catalog, node);
    double lowest = pool->offers.at[offers_next(planned->index, planned->offers, 0)].price;
    EACH_OFFER (offer, planned->index, planned->offers)
        if (pool->offers.at[offer].price == lowest && pool->offers.at[offer].type == type)
            return pool->name == pool_name_of(check->config, node);
    return false;
}

/* List the batch's launches for which the plan has no node, and describe the plan's nodes that are left over.
 */
static void match(const struct launch_check *check, const struct plan *plan, size_t first, size_t end,
                  index_vec *unmatched, struct text *left_over)
{
    const struct catalog *catalog = &check->trace->catalog;
    bool *used = NEW(bool, plan->new_nodes.len + 1);
    for (size_t launch = first; launch < end; launch++) {
        const struct object *node = check->launches.at[launch].node;
        size_t i = 0;
        while (node && i < plan->new_nodes.len &&
               (used[i] || !is_cheapest(check, &plan->new_nodes.at[i], node)))
            i++;
        used[i] |= node != NULL;
        if (node && i == plan->new_nodes.len)
            vec_push(*unmatched, (uint32_t)launch);
    }
    EACH (node, plan->new_nodes) {
        const struct node_pool *pool = node->index->pool;
        if (!used[node - plan->new_nodes.at])
            text_format(
                left_over, "%s%s in %s", left_over->len ? ", " : "",
                catalog_text(catalog, pool->offers.at[offers_next(node->index, node->offers, 0)].type->name),
                catalog_text(catalog, pool->name));
    }
    free(used);
}

static void check_batch(struct launch_check *check, size_t first, size_t end, struct verification *out)
{
    const struct catalog *catalog = &check->trace->catalog;
    index_vec fewest = { 0 };
    struct text instead = { 0 };
    for (uint64_t seed = 1; seed <= DRAWS && (seed == 1 || fewest.len); seed++) {
        struct plan plan = plan_before(check, first, seed);
        index_vec unmatched = { 0 };
        struct text left_over = { 0 };
        match(check, &plan, first, end, &unmatched, &left_over);
        if (seed == 1 || unmatched.len < fewest.len) {
            fewest.len = 0;
            EACH (launch, unmatched)
                vec_push(fewest, *launch);
            text_reset(&instead);
            text_format(&instead, "%s", left_over.len ? text_string(&left_over) : "no further node");
        }
        vec_release(unmatched);
        text_release(&left_over);
        plan_release(&plan);
    }
    EACH (index, fewest) {
        const struct recorded_launch *launch = &check->launches.at[*index];
        struct text account = { 0 };
        text_format(&account, "is %s in %s, where podsim plans %s", node_type(catalog, launch->node).text,
                    inferred_pool(catalog, launch->node).text, text_string(&instead));
        vec_push(out->unmatched_launches,
                 (struct unmatched_launch){ launch->claim->object->name, launch->claim->time, account.at });
    }
    vec_release(fewest);
    text_release(&instead);
}

void verify_launches(const struct policy *policy, struct verification *out)
{
    const struct trace *trace = out->trace;
    struct launch_check check = { .trace = trace, .config = policy_component(policy, &karpenter_component) };
    if (!check.config)
        return;
    list_launches(&check);
    vec_sort(check.launches, by_creation);
    EACH (launch, check.launches)
        out->launches += launch->node != NULL;
    notes_add(&out->notes, NOTE_WARNING, out->launches == 0, "",
              "logs show no NodeClaim that became a node, so no launch is checked; audit nodeclaims and "
              "nodeclaims/status at level RequestResponse");
    timeline entries = timeline_of(trace);
    struct cluster *cluster = cluster_create(&trace->catalog, trace->demand.pvcs.at, TOPOLOGY_COUNTS_KEPT);
    planner_init(&check.planner, check.config, cluster, &out->settings, false);
    size_t next = 0;
    for (size_t first = 0, end = 0; first < check.launches.len; first = end) {
        usec began = check.launches.at[first].claim->received;
        while (end < check.launches.len && check.launches.at[end].claim->received < began + BATCH_GAP)
            end++;
        for (; next < entries.len && entries.at[next].received < began; next++)
            follow(&check, &entries.at[next]);
        planner_advance(&check.planner, began);
        check_batch(&check, first, end, out);
    }
    planner_release(&check.planner);
    cluster_destroy(cluster);
    vec_release(entries);
    vec_release(check.launches);
    map_release(&check.refused);
    map_release(&check.ready);
}
