/* cheaper_types.c - pools that would cost less with nodes of another instance type
 *
 * Sums of requests only choose the few types that are worth a replay. */
#include <strings.h>

#include "analysis/advise/money/money.h"
#include "run/node_costs.h"

/* Replacing every node is worth the trouble only for this share of the pool's cost. */
#define LEAST_SAVING 0.1

enum { MOST_TYPES_REPLAYED = 4 };

/* What a pool's new nodes must offer. */
struct pool_needs {
    struct map zones;
    double spot_share;
    double requested[RESOURCE_PODS + 1];  /* at the end, by pods other than DaemonSets' */
    double of_daemons[RESOURCE_PODS + 1]; /* for each node */
    int64_t largest[RESOURCE_PODS + 1];
    double per_month; /* with the earlier changes */
};

struct type_candidate {
    const struct instance_type *type;
    double per_month; /* for one node */
    size_t fewest;
};

static bool has_devices(const struct catalog *catalog, amounts allocatable)
{
    EACH (amount, allocatable)
        if (amount->value > 0 && amount->resource >= FIRST_SCALAR &&
            !starts_with(catalog_resource_name(catalog, amount->resource), "attachable-volumes-") &&
            !starts_with(catalog_resource_name(catalog, amount->resource), "vpc.amazonaws.com/"))
            return true;
    return false;
}

/* Such a type has its CPUs only part of the time. */
static bool is_burstable(const char *name)
{
    return (name[0] == 't' && name[1] >= '1' && name[1] <= '9' && strchr(name, '.')) ||
           starts_with(name, "Standard_B") ||
           is_one_of(name, "e2-micro e2-small e2-medium f1-micro g1-small");
}

/* A price for a whole pool or zone says nothing of what another type would cost. */
static struct map types_with_own_price(const struct trace *trace)
{
    struct map types = { 0 };
    EACH (price, trace->prices)
        map_set(&types, price->traits[TRAIT_TYPE], 1);
    return types;
}

static bool shares_label(const struct catalog *catalog, const struct instance_type *type,
                         const struct object *node, const char *key, const char *usual)
{
    sym own = labels_get(node->labels, symbols_find(&catalog->symbols, key));
    sym offered = labels_get(type->labels, symbols_find(&catalog->symbols, key));
    return same(own == NONE ? usual : catalog_text(catalog, own),
                offered == NONE ? usual : catalog_text(catalog, offered));
}

static bool may_replace(const struct catalog *catalog, const struct instance_type *type,
                        const struct planned_pool *pool)
{
    const char *name = catalog_text(catalog, type->name);
    bool is_new = false;
    if (!is_plain_name(name) || is_burstable(name) || has_devices(catalog, type->allocatable))
        return false;
    EACH (node, pool->nodes) {
        if (!shares_label(catalog, type, *node, "kubernetes.io/arch", "amd64") ||
            !shares_label(catalog, type, *node, "kubernetes.io/os", "linux"))
            return false;
        is_new = is_new || strcasecmp(node_type(catalog, *node).text, name) != 0;
    }
    return is_new;
}

/* NaN unless every zone of the pool offers the type. */
static double price_in_zones(const struct catalog *catalog, const struct instance_type *type,
                             const struct pool_needs *needs, const char *capacity)
{
    struct bill bill = { 0 };
    EACH (offering, type->offerings) {
        if (map_get(&needs->zones, offering->zone) &&
            same(catalog_text(catalog, offering->capacity_type), capacity)) {
            bill.nodes++;
            bill.per_month += offering->per_hour * HOURS_IN_MONTH;
        }
    }
    return bill.nodes >= (double)needs->zones.count ? bill.per_month / bill.nodes : NAN;
}

static struct type_candidate estimate_cost(const struct catalog *catalog, const struct instance_type *type,
                                           const struct planned_pool *pool, const struct pool_needs *needs)
{
    struct type_candidate candidate = { type, 0, MAX(needs->zones.count, MIN(2, pool->nodes.len)) };
    if (needs->spot_share > 0)
        candidate.per_month += needs->spot_share * price_in_zones(catalog, type, needs, "spot");
    if (needs->spot_share < 1)
        candidate.per_month += (1 - needs->spot_share) * price_in_zones(catalog, type, needs, "on-demand");
    for (uint32_t resource = 0; resource <= RESOURCE_PODS; resource++) {
        double room = (double)amount_of(type->allocatable, resource) - needs->of_daemons[resource];
        if (resource == RESOURCE_STORAGE)
            continue;
        if (room < fmax(1, (double)needs->largest[resource]))
            candidate.per_month = NAN;
        else
            candidate.fewest =
                MAX(candidate.fewest, (size_t)fmin(1e9, ceil(needs->requested[resource] / room)));
    }
    return candidate;
}

static struct pool_needs needs_of(const struct cost_plan *plan, const struct planned_pool *pool)
{
    const struct run *run = plan->input.run;
    struct pool_needs needs = { .per_month = pool->bill.per_month };
    struct map nodes = pool_first_nodes(pool, pool->nodes.len);
    EACH (node, pool->nodes) {
        sym zone = labels_get((*node)->labels, run->catalog->zone_key);
        map_set(&needs.zones, zone == NONE ? 0 : zone, 1);
        needs.spot_share += node_is_spot(run->catalog, *node);
        if ((size_t)(node - pool->nodes.at) < pool->change.count)
            needs.per_month -= node_lifetime_at(run, (*node)->id, 0)->per_hour * HOURS_IN_MONTH;
    }
    needs.spot_share /= (double)pool->nodes.len;
    EACH (pod, run->pods) {
        for (uint32_t resource = 0; pod->shape && map_get(&nodes, pod->node) && resource <= RESOURCE_PODS;
             resource++) {
            int64_t request = amount_of(pod->shape->spec->requests->needs, resource);
            double lasting = pod->ended == NEVER ? (double)request : 0;
            if (is_placed_work(run, pod)) {
                needs.requested[resource] += lasting;
                needs.largest[resource] = MAX(needs.largest[resource], request);
            } else {
                needs.of_daemons[resource] += lasting / (double)pool->nodes.len;
            }
        }
    }
    map_release(&nodes);
    return needs;
}

static int cheapest_first(const void *left, const void *right)
{
    const struct type_candidate *a = left;
    const struct type_candidate *b = right;
    int order = COMPARE(a->per_month * (double)a->fewest, b->per_month * (double)b->fewest);
    return order ? order : COMPARE(a->type, b->type);
}

static void search_types(struct cost_plan *plan, struct planned_pool *pool)
{
    const struct trace *trace = plan->input.trace;
    struct pool_needs needs = needs_of(plan, pool);
    struct map priced = types_with_own_price(trace);
    VEC(struct type_candidate) candidates = { 0 };
    EACH (type, trace->instance_types) {
        struct type_candidate candidate = estimate_cost(&trace->catalog, type, pool, &needs);
        if (map_get(&priced, type->name) && candidate.per_month > 0 &&
            may_replace(&trace->catalog, type, pool))
            vec_push(candidates, candidate);
    }
    vec_sort(candidates, cheapest_first);
    candidates.len = MIN(candidates.len, MOST_TYPES_REPLAYED);
    EACH (candidate, candidates) {
        double least = pool->change.type ? 0.005 : LEAST_SAVING * needs.per_month;
        size_t most =
            (size_t)fmin(fmax(0, needs.per_month - pool->saved.per_month - least) / candidate->per_month,
                         10 * (double)pool->nodes.len);
        if (most >= candidate->fewest)
            cost_plan_search(plan, pool,
                             findings_text(plan->adviser->findings, "%s",
                                           catalog_text(&trace->catalog, candidate->type->name)),
                             most, candidate->fewest, least);
    }
    vec_release(candidates);
    map_release(&priced);
    map_release(&needs.zones);
}

static void advise_type(struct money_item *item, const struct planned_pool *pool, struct pool_change earlier)
{
    struct counted_noun nodes = counted((double)pool->change.count, "node");
    struct map members = pool_first_nodes(pool, pool->nodes.len);
    struct map pinned = { 0 };
    EACH (pin, item->plan->pins)
        map_set(&pinned, pin->node, map_get(&members, pin->node));
    item->advice.title =
        findings_text(item->plan->adviser->findings, "Use %s in the pool %s", pool->change.type, pool->name);
    text_format(&item->text,
                " With %s of type %s in place of the %zu of the pool %s, every pod still gets a node, and "
                "waits no longer.",
                nodes.text, pool->change.type, pool->nodes.len, pool->name);
    item_tell_saving(item, earlier.count ? "removing the pool's spare nodes" : NULL);
    item_count_moves(item, pool, pool->nodes.len);
    if (pinned.count)
        text_format(&item->drawback, " An annotation, a budget or a pod holds up the drain of %s.",
                    counted((double)pinned.count, "node").text);
    text_format(&item->drawback, " podsim compares requests, and not the speed of CPUs, disks or networks.");
    text_format(&item->how,
                " Add %s of type %s, with the pool's labels, taints, zones and share of spot nodes. Then "
                "drain and delete the old nodes.",
                nodes.text, pool->change.type);
    item_advise(item);
    map_release(&members);
    map_release(&pinned);
}

static bool can_change_type(const struct cost_plan *plan, const struct planned_pool *pool)
{
    const struct catalog *catalog = &plan->input.trace->catalog;
    if (pool->is_autoscaled || pool->lacks_requests || pool->needs_requests || pool->bill.unpriced > 0 ||
        pool_unused_nodes(plan, pool) == pool->nodes.len)
        return false;
    EACH (node, pool->nodes)
        if (has_devices(catalog, (*node)->node->allocatable))
            return false;
    return catalog_count(catalog, KIND_RESOURCE_SLICE) == 0;
}

void check_cheaper_types(struct cost_plan *plan)
{
    const struct instance_types *types = &plan->input.trace->instance_types;
    double pools = 0;
    if (!types->priced) {
        findings_looked_at(plan->adviser->findings,
                           "no prices; give --prices, and --instance-types for the types to try");
        return;
    }
    EACH (pool, plan->pools) {
        if (!can_change_type(plan, pool))
            continue;
        struct money_item item = { plan, .advice.subject = pool->name };
        struct pool_change earlier = pool->change;
        pools++;
        cost_plan_select_pool(plan, pool);
        search_types(plan, pool);
        if (pool->change.type && item_confirm(&item, pool))
            advise_type(&item, pool, earlier);
        else
            cost_plan_undo(plan, pool, earlier);
    }
    findings_looked_at(plan->adviser->findings, "%s for %s%s", counted((double)types->len, "type").text,
                       counted(pools, "pool").text,
                       types->guessed ? "; give --instance-types to try types that the cluster lacks" : "");
}
