#include "run/node_costs.h"

#include <math.h>

#include "run/node_history.h"

struct cost_change {
    usec time;
    size_t order;
    sym pool;
    int delta;
    double per_hour;
};

typedef VEC(struct cost_change) cost_changes;

static void find_lifetimes(struct run *run)
{
    struct node_costs *costs = &run->node_costs;
    for (struct node_history at = { .run = run }; node_history_next(&at, NEVER);) {
        uint32_t latest = map_index(&costs->latest, at.node->id);
        struct node_lifetime *lifetime = latest == NONE ? NULL : vec_address(costs->lifetimes, latest);
        if (lifetime && lifetime->to == NEVER) {
            lifetime->node = at.node;
            lifetime->to = at.present ? NEVER : at.time;
        } else if (at.present) {
            map_set_index(&costs->latest, at.node->id, costs->lifetimes.len);
            vec_push(
                costs->lifetimes,
                (struct node_lifetime){ .from = at.time, .to = NEVER, .node = at.node, .earlier = latest });
        }
    }
}

struct node_lifetime *node_lifetime_at(const struct run *run, uint32_t node, usec time)
{
    struct node_lifetime *found = NULL;
    for (uint32_t index = map_index(&run->node_costs.latest, node);
         index != NONE && run->node_costs.lifetimes.at[index].to >= time; index = found->earlier)
        found = &run->node_costs.lifetimes.at[index];
    return found;
}

/* An autoscaler may use a node's name again, so the time tells which lifetime is meant. */
static void add_launches_and_removals(struct run *run)
{
    EACH (launch, run->launches) {
        struct node_lifetime *lifetime = node_lifetime_at(run, launch->node, launch->time + 1);
        if (lifetime)
            lifetime->launch = launch;
    }
    EACH (removal, run->node_removals) {
        struct node_lifetime *lifetime = node_lifetime_at(run, removal->node, removal->time);
        if (lifetime && lifetime->to != NEVER)
            lifetime->removed_for = removal->reason;
    }
}

static void add_cost_changes(struct run *run, const struct pricing *pricing, struct node_lifetime *lifetime,
                             cost_changes *out)
{
    const struct catalog *catalog = run->catalog;
    const char *name = catalog_text(catalog, lifetime->node->name);
    struct node_price quote = pricing_lookup(catalog, pricing, lifetime->node);
    sym pool =
        symbols_intern(&run->node_costs.names, pool_name(catalog, pricing->pools, lifetime->node).text);
    lifetime->pool = pool;
    lifetime->per_hour = quote.found ? quote.per_hour : NAN;
    run->node_costs.unpriced += run->node_costs.priced && !quote.found;
    if (run->node_costs.priced && !quote.found)
        notes_count(&run->notes, NOTE_WARNING, name,
                    "nodes of type %s have no price, so the cost leaves them out; add a price for that type",
                    node_type(catalog, lifetime->node).text);
    notes_add(&run->notes, NOTE_WARNING, quote.disputed, name,
              "nodes have several prices that apply equally, so podsim used the first; remove the others");
    vec_push(*out, (struct cost_change){ lifetime->from, out->len, pool, 1, quote.per_hour });
    if (lifetime->to != NEVER)
        vec_push(*out, (struct cost_change){ lifetime->to, out->len, pool, -1, quote.per_hour });
}

static int in_order(const void *left, const void *right)
{
    const struct cost_change *a = left;
    const struct cost_change *b = right;
    if (a->time != b->time)
        return COMPARE(a->time, b->time);
    return a->pool != b->pool ? COMPARE(a->pool, b->pool) : COMPARE(a->order, b->order);
}

static void add_entries(struct node_costs *node_costs, const cost_changes *sorted)
{
    struct pool_cost *pools = NEW(struct pool_cost, node_costs->names.texts.len + 1);
    EACH (cost_change, *sorted) {
        struct pool_cost *pool = &pools[cost_change->pool];
        if (node_costs->entries.len && vec_last(node_costs->entries).pool == cost_change->pool &&
            vec_last(node_costs->entries).time == cost_change->time)
            node_costs->entries.len--;
        *pool = (struct pool_cost){ cost_change->time, cost_change->pool, pool->nodes + cost_change->delta,
                                    pool->per_hour + cost_change->delta * cost_change->per_hour };
        if (pool->nodes == 0)
            pool->per_hour = 0; /* discard rounding errors */
        vec_push(node_costs->entries, *pool);
    }
    free(pools);
}

void node_costs_compute(struct run *run, const struct pricing *pricing)
{
    find_lifetimes(run);
    add_launches_and_removals(run);
    cost_changes list = { 0 };
    struct map nodes = { 0 };
    run->node_costs.priced = pricing_has_prices(pricing);
    EACH (lifetime, run->node_costs.lifetimes) {
        add_cost_changes(run, pricing, lifetime, &list);
        map_set(&nodes, lifetime->node->id, 1);
    }
    vec_sort(list, in_order);
    add_entries(&run->node_costs, &list);
    run->node_costs.nodes = nodes.count;
    notes_add(&run->notes, NOTE_WARNING, run->node_costs.recorded_actions, "",
              "changes to nodes by the recorded autoscaler are replayed whatever the policy does, so draw no "
              "conclusions on cost or evictions; add `autoscale` or `karpenter` to the policy to simulate "
              "the autoscaler");
    vec_release(list);

    map_release(&nodes);
}
