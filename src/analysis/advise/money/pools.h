/* pools.h - the pools of a plan, and how many of a pool's nodes may be tried for removal
 *
 * The counts are of the first nodes in the order of removal. */
#ifndef ANALYSIS_ADVISE_MONEY_POOLS_H
#define ANALYSIS_ADVISE_MONEY_POOLS_H

#include "analysis/advise/money/cost_plan_state.h"

/* Fill in the plan's `pools`, `pools_as_recorded` and `occupied`. */
void pools_find(struct cost_plan *plan);

bool pool_suits_pod(const struct cost_plan *plan, const struct planned_pool *pool, const struct shape *shape);

/* The nodes that start with only DaemonSet pods and static pods, less as many as later pods use. */
size_t pool_unused_nodes(const struct cost_plan *plan, const struct planned_pool *pool);

size_t pool_unpinned_nodes(const struct cost_plan *plan, const struct planned_pool *pool);

/* The nodes that leave the pool two, and one in each zone in which it has pods.  Unused nodes may always go.
 */
size_t pool_removable_nodes(const struct cost_plan *plan, const struct planned_pool *pool);

/* The fewest nodes whose removal is worth an item, if they are unused and if pods must leave them.  Fewer are
 * the ordinary headroom of a sound cluster. */
size_t pool_fewest_idle(const struct planned_pool *pool);
size_t pool_fewest_spare(const struct planned_pool *pool);

/* Whether the pool has an unused node, or is less full than FULLEST_POOL.  It need not be selected. */
bool pool_has_slack(const struct cost_plan *plan, const struct planned_pool *pool);

/* The set of the ids of its first `count` nodes. */
struct map pool_first_nodes(const struct planned_pool *pool, size_t count);

#endif
