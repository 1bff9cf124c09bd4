#include "policy/karpenter/solver.h"

#include "model/storage/binder.h"
#include "policy/karpenter/hosts.h"
#include "policy/karpenter/pool_limits.h"
#include "policy/karpenter/topology.h"

struct solver {
    struct plan *plan;
    struct planner *planner;
    struct topology topology;
    remaining_limits limits;
    index_vec by_pods; /* the new nodes, from the one with the fewest pods */
    VEC(uint64_t) scratch;
    struct map skips; /* by requests: for each host, how many hosts from it on are known to lack room */
    struct arena arena;
    bool has_soft_taints;
};

/* One way to read a pod's wishes. */
struct attempt {
    struct planned_pod *planned;
    const struct shape *shape;
    struct shape_rules *rules;
    size_t level;
    struct node_wishes wishes;
};

static void take(const struct solver *solver, const struct attempt *attempt, index_vec *pods, int64_t **taken)
{
    if (!*taken)
        *taken = NEW(int64_t, solver->planner->cluster->catalog->resources.len);
    EACH (need, attempt->shape->spec->requests->needs)
        (*taken)[need->resource] += need->value;
    vec_push(*pods, attempt->planned->pod);
    attempt->planned->shortfall = SHORT_OF_NOTHING;
}

/* The first host from `from` on that has room for the requests.  Hosts only get fuller, so one that lacks
 * room is skipped from then on. */
static size_t next_with_room(struct solver *solver, const struct requests *requests, size_t from)
{
    const struct plan *plan = solver->plan;
    uint32_t *skips = map_pointer(&solver->skips, requests->id);
    if (!skips) {
        skips = ARENA_NEW(&solver->arena, uint32_t, plan->hosts.len + 1);
        map_set_pointer(&solver->skips, requests->id, skips);
    }
    size_t host = from;
    while (host < plan->hosts.len &&
           (skips[host] || !host_has_room(solver->planner, &plan->hosts.at[host], requests)))
        host += MAX(1, skips[host]);
    if (!solver->planner->reference)
        skips[from] = (uint32_t)(host - from);
    return host;
}

static bool place_on_host(struct solver *solver, const struct attempt *attempt)
{
    const struct shape_rules *rules = attempt->rules;
    const struct requests *requests = attempt->shape->spec->requests;
    bool is_moved = attempt->planned->need == NEED_CANDIDATE_NODE;
    for (size_t i = 0; (i = next_with_room(solver, requests, i)) < solver->plan->hosts.len; i++) {
        struct host *host = &solver->plan->hosts.at[i];
        if (is_moved && host->is_settling)
            continue;
        if (host_takes(solver->planner, host, attempt->shape, &attempt->wishes) &&
            topology_allows_host(&solver->topology, rules, attempt->level, host)) {
            take(solver, attempt, &host->pods, &host->taken);
            topology_add_to_host(&solver->topology, rules, host);
            attempt->planned->host = (uint32_t)i;
            return true;
        }
    }
    return false;
}

/* A volume reaches all the offers of a zone, or none. */
static bool keep_near_volumes(const struct solver *solver, const struct shape *shape,
                              struct offer_index *index, uint64_t *offers)
{
    const struct cluster *cluster = solver->planner->cluster;
    struct map verdicts = { 0 };
    EACH_OFFER (offer, index, offers) {
        const struct offer *each = &index->pool->offers.at[offer];
        if (!map_get(&verdicts, each->offering->zone))
            map_set(&verdicts, each->offering->zone, binder_allows(cluster, shape, &each->node) ? 1 : -1);
        offers_put(offers, offer, map_get(&verdicts, each->offering->zone) > 0);
    }
    map_release(&verdicts);
    return offers_next(index, offers, 0) != NONE;
}

static bool keep_with_free_ports(const struct solver *solver, const struct shape *shape,
                                 const struct offer_index *index, uint64_t *offers)
{
    EACH_OFFER (offer, index, offers)
        offers_put(offers, offer,
                   !daemons_take_ports(solver->planner, index, &index->pool->offers.at[offer].node, shape));
    return offers_next(index, offers, 0) != NONE;
}

static bool keep_large_enough(const struct new_node *node, const struct requests *requests, uint64_t *offers)
{
    EACH (need, requests->needs)
        if (!offers_keep_with_room(node->index, offers, need->resource,
                                   need->value + (node->taken ? node->taken[need->resource] : 0)))
            return false;
    return true;
}

/* Narrow `offers` to those on which the node with this number could also have the pod. */
static enum shortfall narrow(struct solver *solver, const struct attempt *attempt,
                             const struct new_node *node, uint32_t number, uint64_t *offers)
{
    struct offer_index *index = node->index;
    if (!offers_keep(index, offers, offers_wished(index, &attempt->wishes)))
        return SHORT_OF_POOL;
    if (!keep_large_enough(node, attempt->shape->spec->requests, offers))
        return SHORT_OF_SIZE;
    if (attempt->shape->spec->ports.len && !keep_with_free_ports(solver, attempt->shape, index, offers))
        return SHORT_OF_PORT;
    if (shape_claim_count(attempt->shape) && !keep_near_volumes(solver, attempt->shape, index, offers))
        return SHORT_OF_VOLUME;
    if (!offers_keep(index, offers, index->available))
        return SHORT_OF_ZONE;
    if (!topology_narrow(&solver->topology, attempt->rules, attempt->level, number, index, offers))
        return SHORT_OF_TOPOLOGY;
    return offers_meet_min_values(index, offers) ? SHORT_OF_NOTHING : SHORT_OF_MIN_VALUES;
}

static void add_to_new_node(struct solver *solver, const struct attempt *attempt, size_t position)
{
    index_vec *order = &solver->by_pods;
    uint32_t number = order->at[position];
    struct new_node *nodes = solver->plan->new_nodes.at;
    take(solver, attempt, &nodes[number].pods, &nodes[number].taken);
    topology_add_to_new_node(&solver->topology, attempt->rules, number);
    for (; position + 1 < order->len && nodes[order->at[position + 1]].pods.len < nodes[number].pods.len;
         position++)
        order->at[position] = order->at[position + 1];
    order->at[position] = number;
}

static uint64_t *scratch_copy(struct solver *solver, const struct new_node *node)
{
    vec_extend(solver->scratch, node->index->words);
    return memcpy(vec_address(solver->scratch, 0), node->offers, node->index->words * sizeof *node->offers);
}

static bool place_on_new_node(struct solver *solver, const struct attempt *attempt)
{
    const struct requests *requests = attempt->shape->spec->requests;
    for (size_t position = 0; position < solver->by_pods.len; position++) {
        struct new_node *node = &solver->plan->new_nodes.at[solver->by_pods.at[position]];
        if (node->too_large == requests && !solver->planner->reference)
            continue;
        uint64_t *offers = scratch_copy(solver, node);
        if (!keep_large_enough(node, requests, offers)) {
            node->too_large = requests;
        } else if (!ports_are_taken(solver->planner, &node->pods, attempt->shape) &&
                   narrow(solver, attempt, node, solver->by_pods.at[position], offers) == SHORT_OF_NOTHING) {
            offers_keep(node->index, node->offers, offers);
            add_to_new_node(solver, attempt, position);
            return true;
        }
    }
    return false;
}

/* A limit is named as the cause only if the pool could otherwise have launched a node. */
static enum shortfall narrow_within_limits(struct solver *solver, const struct attempt *attempt,
                                           struct new_node *node)
{
    uint32_t number = (uint32_t)solver->plan->new_nodes.len;
    enum shortfall shortfall = narrow(solver, attempt, node, number, scratch_copy(solver, node));
    if (shortfall != SHORT_OF_NOTHING)
        return shortfall;
    return limits_narrow(&solver->limits, node->index, node->offers) &&
                   narrow(solver, attempt, node, number, node->offers) == SHORT_OF_NOTHING
               ? SHORT_OF_NOTHING
               : SHORT_OF_LIMIT;
}

static bool place_on_another_node(struct solver *solver, const struct attempt *attempt)
{
    struct planner *planner = solver->planner;
    for (size_t pool = 0; pool < planner->config->pools.len; pool++) {
        struct new_node node = { .index = &planner->indices[pool] };
        if (!pool_exists_at(node.index->pool, planner->now))
            continue;
        node.offers = offers_copy(node.index, offers_wished(node.index, &attempt->wishes));
        enum shortfall shortfall = narrow_within_limits(solver, attempt, &node);
        if (shortfall == SHORT_OF_NOTHING) {
            limits_charge(&solver->limits, &node);
            vec_insert(solver->by_pods, 0, (uint32_t)solver->plan->new_nodes.len);
            vec_push(solver->plan->new_nodes, node);
            add_to_new_node(solver, attempt, 0);
            return true;
        }
        free(node.offers);
        if (shortfall > attempt->planned->shortfall) {
            attempt->planned->shortfall = shortfall;
            attempt->planned->pool = node.index->pool;
        }
    }
    return false;
}

/* The terms of a required node affinity are tried in turn. */
static bool place_at_level(struct solver *solver, struct attempt *attempt)
{
    const struct shape_rules *rules = attempt->rules;
    const struct node_selector *required = &attempt->shape->spec->node_rules->affinity.required;
    size_t dropped = attempt->level - MIN(attempt->level, rules->first_node_level);
    attempt->wishes = (struct node_wishes){
        .rules = attempt->shape->spec->node_rules,
        .preferred =
            dropped < rules->node_preferences.len ? &rules->node_preferences.at[dropped]->term : NULL,
        .minds_soft_taints = attempt->level <= rules->last_level,
    };
    attempt->planned->shortfall = SHORT_OF_POOL;
    for (size_t term = 0; term < (required->present ? required->len : 1); term++) {
        attempt->wishes.required = required->present ? &required->at[term] : NULL;
        if (place_on_host(solver, attempt) || place_on_new_node(solver, attempt) ||
            place_on_another_node(solver, attempt))
            return true;
    }
    return false;
}

static bool place(struct solver *solver, struct planned_pod *planned)
{
    struct shape_rules *rules = topology_rules_of(&solver->topology, planned->pod);
    struct attempt attempt = { .planned = planned, .shape = rules->shape, .rules = rules };
    if (rules->shape->spec->resource_claims.len) {
        planned->shortfall = SHORT_OF_DEVICES;
        return false;
    }
    if (!solver->planner->reference && rules->failed_after == solver->topology.placed + 1 &&
        rules->failure.need == planned->need) {
        planned->shortfall = rules->failure.shortfall;
        planned->pool = rules->failure.pool;
        return false;
    }
    for (; attempt.level <= rules->last_level + solver->has_soft_taints; attempt.level++)
        if (place_at_level(solver, &attempt))
            return true;
    rules->failed_after = solver->topology.placed + 1;
    rules->failure = *planned;
    return false;
}

int planning_order(const struct cluster *cluster, uint32_t a, uint32_t b)
{
    const struct requests *of_a = cluster->pods.at[a].shape->spec->requests;
    const struct requests *of_b = cluster->pods.at[b].shape->spec->requests;
    int order = 0;
    for (uint32_t resource = RESOURCE_CPU; resource <= RESOURCE_MEMORY && !order && of_a != of_b; resource++)
        order = COMPARE(amount_of(of_b->needs, resource), amount_of(of_a->needs, resource));
    return order ? order : COMPARE(a, b);
}

static int largest_first(const void *left, const void *right, void *cluster)
{
    return planning_order(cluster, ((const struct planned_pod *)left)->pod,
                          ((const struct planned_pod *)right)->pod);
}

static bool has_soft_taints(const struct plan *plan)
{
    bool found = false;
    EACH (pool, plan->planner->config->pools)
        EACH (taint, pool->spec->taints)
            found |= taint->effect == EFFECT_PREFER_NO_SCHEDULE;
    EACH (host, plan->hosts)
        EACH (taint, host->node->node->taints)
            found |= taint->effect == EFFECT_PREFER_NO_SCHEDULE;
    return found;
}

/* A pod may fit once others have a place, as with a pod affinity.  So those without one are tried again for
 * as long as some succeed. */
void plan_solve(struct plan *plan)
{
    struct solver solver = { .plan = plan,
                             .planner = plan->planner,
                             .limits = limits_left(plan),
                             .has_soft_taints = has_soft_taints(plan) };
    vec_sort_with(plan->pods, largest_first, plan->planner->cluster);
    topology_init(&solver.topology, plan);
    EACH (planned, plan->pods)
        *planned = (struct planned_pod){ .pod = planned->pod, .need = planned->need, .host = NONE };
    for (bool has_progressed = true; has_progressed;) {
        has_progressed = false;
        EACH (planned, plan->pods)
            if (planned->shortfall != SHORT_OF_NOTHING && !(plan->needs_one_node && plan->new_nodes.len > 1))
                has_progressed |= place(&solver, planned);
    }
    topology_release(&solver.topology);
    vec_release(solver.limits);
    vec_release(solver.by_pods);
    vec_release(solver.scratch);
    map_release(&solver.skips);
    arena_release(&solver.arena);
}
