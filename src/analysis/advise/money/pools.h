/* pools.h - the pools of a ledger, and how many of a pool's nodes may be tried for removal
 *
 * The counts are of the first nodes in the order of removal. */
#ifndef ANALYSIS_ADVISE_MONEY_POOLS_H
#define ANALYSIS_ADVISE_MONEY_POOLS_H

#include "analysis/advise/money/accounts.h"

/* Fill in the ledger's `pools`, `pools_as_recorded` and `occupied`. */
void pools_find(struct ledger *ledger);

bool pool_suits_pod(const struct ledger *ledger, const struct ledger_pool *pool, const struct shape *shape);

/* The nodes that start with only DaemonSet pods and static pods, less as many as later pods use. */
size_t pool_unused_nodes(const struct ledger *ledger, const struct ledger_pool *pool);

size_t pool_unpinned_nodes(const struct ledger *ledger, const struct ledger_pool *pool);

/* The nodes that leave the pool two, and one in each zone in which it has pods.  Unused nodes may always go.
 */
size_t pool_removable_nodes(const struct ledger *ledger, const struct ledger_pool *pool);

/* Whether the pool has an unused node, or is less full than FULLEST_POOL.  It needs no focus. */
bool pool_has_slack(const struct ledger *ledger, const struct ledger_pool *pool);

/* The set of the ids of its first `count` nodes. */
struct map pool_first_nodes(const struct ledger_pool *pool, size_t count);

/* Whether a shell, and the value of a what-if, take the name as it is. */
bool is_plain_name(const char *name);

#endif
