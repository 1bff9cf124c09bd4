#include "policy/karpenter/pool_limits.h"

#include "base/text.h"

static int64_t share_of(const struct remaining *limit, amounts capacity)
{
    return limit->resource == NONE ? 1 : amount_of(capacity, limit->resource);
}

static void add_limit(remaining_limits *limits, const struct plan *plan, const struct node_pool *pool,
                      const struct pool_limit *limit)
{
    const struct catalog *catalog = plan->planner->cluster->catalog;
    struct remaining left = { pool, NONE, limit->milli / 1000 };
    for (uint32_t resource = 0; resource < catalog->resources.len; resource++)
        if (catalog->resources.at[resource] == limit->resource)
            left = (struct remaining){ pool, resource, quantity_scale(resource, limit->milli) };
    if (left.resource == NONE && !same(catalog_text(catalog, limit->resource), "nodes"))
        return;
    EACH (host, plan->hosts)
        if (host->pool == pool)
            left.amount -= share_of(&left, host->capacity);
    vec_push(*limits, left);
}

remaining_limits limits_left(const struct plan *plan)
{
    remaining_limits limits = { 0 };
    EACH (pool, plan->planner->config->pools)
        EACH (limit, pool->spec->limits)
            add_limit(&limits, plan, pool, limit);
    return limits;
}

bool limits_narrow(const remaining_limits *limits, const struct offer_index *index, uint64_t *offers)
{
    EACH (limit, *limits)
        if (limit->pool == index->pool)
            EACH_OFFER (offer, index, offers)
                offers_put(offers, offer,
                           share_of(limit, index->pool->offers.at[offer].type->capacity) <= limit->amount);
    return offers_next(index, offers, 0) != NONE;
}

void limits_charge(remaining_limits *limits, const struct new_node *node)
{
    EACH (limit, *limits) {
        if (limit->pool != node->index->pool)
            continue;
        int64_t largest = 0;
        EACH_OFFER (offer, node->index, node->offers)
            largest = MAX(largest, share_of(limit, limit->pool->offers.at[offer].type->capacity));
        limit->amount -= largest;
    }
}
