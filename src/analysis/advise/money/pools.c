#include "analysis/advise/money/pools.h"

#include "base/text.h"
#include "policy/cluster_autoscaler/pools.h"
#include "policy/karpenter/pools.h"
#include "run/node_costs.h"

/* Nodes are costly if they have a price or GPUs. */
enum { FEWEST_NODES = 4, FEWEST_COSTLY_NODES = 2, SPARE_ONE_IN = 5 };

static bool has_label(const struct catalog *catalog, const struct object *node, const char *key,
                      const char *value)
{
    sym found = labels_get(node->labels, symbols_find(&catalog->symbols, key));
    return found != NONE && same(catalog_text(catalog, found), value);
}

/* A virtual node is no machine that its user rents. */
static bool is_rented_worker(const struct catalog *catalog, const struct object *node)
{
    return !node_is_control_plane(catalog, node) &&
           !has_label(catalog, node, "eks.amazonaws.com/compute-type", "fargate") &&
           !has_label(catalog, node, "type", "virtual-kubelet");
}

/* A pool's name may also be a type's or a node's, and then selects too much. */
static const char *query_for(const struct cost_plan *plan, const struct planned_pool *pool)
{
    struct catalog *catalog = &plan->input.trace->catalog;
    node_list selected = node_edits_ever(plan->input.trace);
    struct error err;
    bool name_will_do = is_plain_name(pool->name) &&
                        node_edits_select(catalog, &selected, pool->name, &err) == 0 &&
                        selected.len == pool->nodes.len;
    vec_release(selected);
    if (name_will_do)
        return pool->name;
    struct text names = { 0 };
    bool are_plain = true;
    EACH (node, pool->nodes) {
        are_plain &= is_plain_name(catalog_text(catalog, (*node)->name));
        text_format(&names, "%s%s", names.len ? "," : "", catalog_text(catalog, (*node)->name));
    }
    const char *query = are_plain ? findings_text(plan->adviser->findings, "%s", text_string(&names)) : NULL;
    text_release(&names);
    return query;
}

/* The policy's autoscaler removes what it can by itself, which leaves the nodes that a pin keeps from it. */
static void keep_only_held_nodes(const struct cost_plan *plan, struct planned_pool *pool)
{
    struct map pinned = { 0 };
    struct map held = { 0 };
    size_t kept = 0;
    EACH (pin, plan->pins)
        map_set(&pinned, pin->node, MAX(map_get(&pinned, pin->node), 1 + (pin->task == NONE)));
    EACH (obstacle, plan->input.run->obstacles)
        if (obstacle->goal == GOAL_REMOVE_NODE &&
            map_get(&pinned, obstacle->node) + (obstacle->pod != NONE) >= 2)
            map_set(&held, obstacle->node, 1);
    EACH (node, pool->nodes)
        if (map_get(&held, (*node)->id))
            pool->nodes.at[kept++] = *node;
    pool->nodes.len = kept;
    map_release(&pinned);
    map_release(&held);
}

static void count_idle_nodes(const struct cost_plan *plan, struct planned_pool *pool)
{
    EACH (node, pool->nodes) {
        const struct node_lifetime *lifetime = node_lifetime_at(plan->input.run, (*node)->id, 0);
        if (lifetime && lifetime->removed_for && !map_get(&plan->before.used_nodes, (*node)->id) &&
            !node_is_marked_for_removal(plan->input.run->catalog, *node))
            bill_add_node(&pool->idle, plan->input.run->catalog, *node, lifetime->per_hour);
    }
}

static bool lacks_requests(const struct cost_plan *plan, const struct planned_pool *pool)
{
    struct map nodes = pool_first_nodes(pool, pool->nodes.len);
    int64_t balance = 0;
    EACH (pod, plan->input.run->pods)
        if (is_placed_work(plan->input.run, pod) && map_get(&nodes, pod->node))
            balance += pod->shape->spec->requests->needs.len == 1 ? 1 : -1;
    map_release(&nodes);
    return balance > 0;
}

static void group_nodes(struct cost_plan *plan)
{
    const struct catalog *catalog = &plan->input.trace->catalog;
    const struct policy *policy = plan->input.policy;
    node_list nodes = node_edits_ever(plan->input.trace);
    struct map indices = { 0 };
    EACH (node, nodes) {
        struct full_name name = inferred_pool(catalog, *node);
        if (!is_rented_worker(catalog, *node))
            continue;
        if (map_index(&indices, hash_text(name.text)) == NONE) {
            map_set_index(&indices, hash_text(name.text), plan->pools.len);
            vec_push(plan->pools, (struct planned_pool){
                                      .name = findings_text(plan->adviser->findings, "%s", name.text) });
        }
        struct planned_pool *pool = vec_address(plan->pools, map_index(&indices, hash_text(name.text)));
        const struct node_lifetime *lifetime = node_lifetime_at(plan->input.run, (*node)->id, 0);
        vec_push(pool->nodes, *node);
        bill_add_node(&pool->bill, catalog, *node, lifetime ? lifetime->per_hour : NAN);
        pool->is_autoscaled |=
            policy_scales_node(policy, (*node)->id) ||
            (policy_component(policy, &karpenter_component) && node_is_of_karpenter(catalog, *node));
    }
    vec_release(nodes);
    map_release(&indices);
}

static int most_costly_first(const void *left, const void *right)
{
    const struct planned_pool *a = left;
    const struct planned_pool *b = right;
    int order = COMPARE(b->bill.per_month, a->bill.per_month);
    order = order ? order : COMPARE(b->bill.gpus, a->bill.gpus);
    order = order ? order : COMPARE(b->bill.cores, a->bill.cores);
    return order ? order : strcmp(a->name, b->name);
}

void pools_find(struct cost_plan *plan)
{
    struct map passing = { 0 };
    size_t kept = 0;
    EACH (step, plan->input.trace->demand.steps)
        if (step_node(step) && (step->type == STEP_DROP || step->by_autoscaler))
            map_set(&passing, step->object->id, 1);
    EACH (pod, plan->input.run->pods)
        if (pod->already_on_node && is_placed_work(plan->input.run, pod))
            map_set(&plan->occupied, pod->node, 1);
    group_nodes(plan);
    EACH (pool, plan->pools) {
        bool changes = false;
        EACH (node, pool->nodes)
            changes |= !pool->is_autoscaled && map_get(&passing, (*node)->id);
        if (pool->is_autoscaled && plan->input.trace->starts_at_snapshot)
            count_idle_nodes(plan, pool);
        if (pool->is_autoscaled)
            keep_only_held_nodes(plan, pool);
        pool->query = query_for(plan, pool);
        pool->lacks_requests = lacks_requests(plan, pool);
        plan->pools_as_recorded += changes;
        if (changes || !pool->query || findings_add_nodes(plan->adviser->findings, pool->name))
            vec_release(pool->nodes);
        else
            plan->pools.at[kept++] = *pool;
    }
    plan->pools.len = kept;
    vec_sort(plan->pools, most_costly_first);
    map_release(&passing);
}

bool pool_suits_pod(const struct cost_plan *plan, const struct planned_pool *pool, const struct shape *shape)
{
    EACH (node, pool->nodes)
        if (pod_suits_node(plan->input.trace, shape, *node))
            return true;
    return false;
}

static bool is_used(const struct cost_plan *plan, const struct object *node)
{
    return map_get(&plan->before.used_nodes, node->id) || map_get(&plan->now.used_nodes, node->id);
}

/* The scheduler may choose other nodes after a change, so only the number matters. */
static size_t count_unused(const struct cost_plan *plan, const struct planned_pool *pool)
{
    size_t used_before = 0;
    size_t used_now = 0;
    EACH (node, pool->nodes) {
        used_before += (size_t)map_get(&plan->before.used_nodes, (*node)->id);
        used_now += (size_t)map_get(&plan->now.used_nodes, (*node)->id);
    }
    return pool->nodes.len - MAX(used_before, used_now);
}

size_t pool_unused_nodes(const struct cost_plan *plan, const struct planned_pool *pool)
{
    size_t most = count_unused(plan, pool);
    size_t count = 0;
    while (count < most && !map_get(&plan->occupied, pool->nodes.at[count]->id))
        count++;
    return count;
}

size_t pool_unpinned_nodes(const struct cost_plan *plan, const struct planned_pool *pool)
{
    struct map pinned = { 0 };
    size_t count = 0;
    EACH (pin, plan->pins)
        map_set(&pinned, pin->node, 1);
    while (count < pool->nodes.len && !map_get(&pinned, pool->nodes.at[count]->id))
        count++;
    map_release(&pinned);
    return count;
}

size_t pool_removable_nodes(const struct cost_plan *plan, const struct planned_pool *pool)
{
    if (pool->is_autoscaled)
        return pool->nodes.len;
    sym zone_key = plan->input.trace->catalog.zone_key;
    struct map left = { 0 };
    size_t count = 0;
    EACH (node, pool->nodes)
        map_add(&left, labels_get((*node)->labels, zone_key), 1);
    while (!pool->lacks_requests && count + 2 < pool->nodes.len &&
           (map_add(&left, labels_get(pool->nodes.at[count]->labels, zone_key), -1) > 0 ||
            !is_used(plan, pool->nodes.at[count])))
        count++;
    map_release(&left);
    return MAX(count, pool_unused_nodes(plan, pool));
}

static size_t fewest_worth_removing(const struct planned_pool *pool)
{
    return pool->bill.per_month > 0 || pool->bill.gpus > 0 ? FEWEST_COSTLY_NODES : FEWEST_NODES;
}

size_t pool_fewest_idle(const struct planned_pool *pool)
{
    return pool->bill.gpus > 0
               ? 1
               : MIN(fewest_worth_removing(pool), pool->bill.per_month > 0 ? pool->nodes.len : SIZE_MAX);
}

/* An autoscaler keeps no headroom, so there even one pinned node counts. */
size_t pool_fewest_spare(const struct planned_pool *pool)
{
    return pool->is_autoscaled
               ? 1
               : MAX(fewest_worth_removing(pool), (pool->nodes.len + SPARE_ONE_IN - 1) / SPARE_ONE_IN);
}

bool pool_has_slack(const struct cost_plan *plan, const struct planned_pool *pool)
{
    double left = (double)(pool->nodes.len - pool->change.count);
    return count_unused(plan, pool) > pool->change.count || (left > 0 && pool->is_autoscaled) ||
           (left > 2 && pool_fullness(&plan->now, pool->name) < FULLEST_POOL);
}

struct map pool_first_nodes(const struct planned_pool *pool, size_t count)
{
    struct map ids = { 0 };
    for (size_t i = 0; i < MIN(count, pool->nodes.len); i++)
        map_set(&ids, pool->nodes.at[i]->id, 1);
    return ids;
}
