/* cost_plan.h - the changes that the money checks have accepted so far, and the replays that try one more
 *
 * A change is a what-if, so the user can replay it.  Each is tried on top of all the earlier ones, and judged
 * against the cluster as it was.  The changes are therefore safe together, and their savings add up. */
#ifndef ANALYSIS_ADVISE_MONEY_COST_PLAN_H
#define ANALYSIS_ADVISE_MONEY_COST_PLAN_H

#include "analysis/advise/money/pools.h"

/* Return 0, or -1 with the request's error set.  Release the plan in both cases. */
int cost_plan_open(struct cost_plan *plan, struct adviser *adviser);
void cost_plan_release(struct cost_plan *plan);

/* Call this before a search, and again after any other pool's change or `requests` has changed.  The trace
 * then has every change but the pool's own. */
void cost_plan_select_pool(struct cost_plan *plan, struct planned_pool *pool);

/* Find the last count from `first` to `last` that does no harm, taking harm to grow along the way.  The
 * counts are of nodes to remove, and rise; with a `type` they are of new nodes, and fall.  Accept it and
 * return true if it lowers the bill by `least_saving` a month, or without prices by some cores.
 */
bool cost_plan_search(struct cost_plan *plan, struct planned_pool *pool, const char *type, size_t first,
                      size_t last, double least_saving);

/* Take the pool's change back to an earlier one.  The bill then rises by the pool's `saved`. */
void cost_plan_undo(struct cost_plan *plan, struct planned_pool *pool, struct pool_change earlier);

/* Replay the input with only the change of `pool`, or if that is NULL with `requests` and the changes that
 * need them. Return the flags for that replay, or NULL if it does harm.  Release `after` in both cases. */
const char *cost_plan_replay_alone(struct cost_plan *plan, const struct planned_pool *pool,
                                   struct assessment *after);

/* Whether a replay of the input with these manifests places every pod that one without them does. */
bool cost_plan_accepts_patch(struct cost_plan *plan, const char *patch);

#endif
