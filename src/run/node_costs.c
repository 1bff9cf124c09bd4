#include "run/node_costs.h"

#include "run/node_history.h"

/* A node's time in the cluster. */
struct stay {
    usec from, to;
    const struct object *node; /* its last version */
};

struct movement {
    usec time;
    size_t order;
    sym pool;
    int delta;
    double per_hour;
};

typedef VEC(struct stay) stays;
typedef VEC(struct movement) movements;

static stays stays_of(const struct run *run)
{
    stays all = { 0 };
    struct map open = { 0 };
    for (struct node_history at = { .run = run }; node_history_next(&at, NEVER);) {
        const struct object *node = at.node;
        if (map_index(&open, node->id) == NONE && at.present) {
            map_set_index(&open, node->id, all.len);
            vec_push(all, (struct stay){ at.time, NEVER, node });
        }
        if (map_index(&open, node->id) == NONE)
            continue;
        struct stay *stay = vec_address(all, map_index(&open, node->id));
        stay->node = node;
        if (!at.present) {
            stay->to = at.time;
            map_set(&open, node->id, 0);
        }
    }
    map_release(&open);
    return all;
}

static void add_movements(struct run *run, const struct pricing *pricing, const struct stay *stay,
                          movements *out)
{
    const struct catalog *catalog = run->catalog;
    const char *name = catalog_text(catalog, stay->node->name);
    struct quote quote = pricing_quote(catalog, pricing, stay->node);
    sym pool = symbols_intern(&run->node_costs.names, pool_name(catalog, pricing->pools, stay->node).text);
    if (run->node_costs.priced && !quote.found)
        notes_count(&run->notes, NOTE_WARNING, name,
                    "nodes of type %s have no price, and the cost leaves them out; add one",
                    node_type(catalog, stay->node).text);
    notes_add(&run->notes, NOTE_WARNING, quote.disputed, name,
              "nodes have several prices that apply equally, and the first counts; remove the others");
    vec_push(*out, (struct movement){ stay->from, out->len, pool, 1, quote.per_hour });
    if (stay->to != NEVER)
        vec_push(*out, (struct movement){ stay->to, out->len, pool, -1, quote.per_hour });
}

static int in_order(const void *left, const void *right)
{
    const struct movement *a = left;
    const struct movement *b = right;
    if (a->time != b->time)
        return COMPARE(a->time, b->time);
    return a->pool != b->pool ? COMPARE(a->pool, b->pool) : COMPARE(a->order, b->order);
}

static void add_entries(struct node_costs *node_costs, const movements *sorted)
{
    struct pool_cost *pools = NEW(struct pool_cost, node_costs->names.texts.len + 1);
    EACH (movement, *sorted) {
        struct pool_cost *pool = &pools[movement->pool];
        if (node_costs->entries.len && vec_last(node_costs->entries).pool == movement->pool &&
            vec_last(node_costs->entries).time == movement->time)
            node_costs->entries.len--;
        *pool = (struct pool_cost){ movement->time, movement->pool, pool->nodes + movement->delta,
                                    pool->per_hour + movement->delta * movement->per_hour };
        if (pool->nodes == 0)
            pool->per_hour = 0; /* and not what rounding has left */
        vec_push(node_costs->entries, *pool);
    }
    free(pools);
}

void node_costs_compute(struct run *run, const struct pricing *pricing)
{
    stays all = stays_of(run);
    movements list = { 0 };
    struct map nodes = { 0 };
    run->node_costs.priced = pricing_has_prices(pricing);
    EACH (stay, all) {
        add_movements(run, pricing, stay, &list);
        map_set(&nodes, stay->node->id, 1);
    }
    vec_sort(list, in_order);
    add_entries(&run->node_costs, &list);
    run->node_costs.nodes = nodes.count;
    notes_add(
        &run->notes, NOTE_WARNING, run->node_costs.recorded_actions, "",
        "changes to nodes were the recorded autoscaler's, and are followed whatever the policy does, so draw "
        "no conclusions on cost or evictions; add `autoscale` to the policy to decide them afresh");
    vec_release(list);
    vec_release(all);
    map_release(&nodes);
}
