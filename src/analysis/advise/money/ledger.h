/* ledger.h - the changes that the money checks have accepted so far, and the replays that try one more
 *
 * A change is a what-if, so the user can replay it.  Each is tried on top of all the earlier ones, and judged
 * against the cluster as it was.  The changes are therefore safe together, and their savings add up. */
#ifndef ANALYSIS_ADVISE_MONEY_LEDGER_H
#define ANALYSIS_ADVISE_MONEY_LEDGER_H

#include "analysis/advise/money/pools.h"

/* Return 0, or -1 with the request's error set.  Release the ledger in both cases. */
int ledger_open(struct ledger *ledger, struct adviser *adviser);
void ledger_release(struct ledger *ledger);

/* Call this before a search, and again after any other pool's change or `requests` has changed.  The trace
 * then has every change but the pool's own. */
void ledger_focus(struct ledger *ledger, struct ledger_pool *pool);

/* Find the boldest count from `mildest` to `boldest` that does no harm, taking harm to grow with boldness:
 * for a `type` the count falls, and otherwise it rises. Accept it and return true if it lowers the bill by
 * `least_saving` a month, or without prices by some cores.
 */
bool ledger_search(struct ledger *ledger, struct ledger_pool *pool, const char *type, size_t mildest,
                   size_t boldest, double least_saving);

/* Take the pool's change back to an earlier one.  The bill then rises by the pool's `saved`. */
void ledger_undo(struct ledger *ledger, struct ledger_pool *pool, struct pool_change earlier);

/* Replay the input with only the change of `pool`, or if that is NULL with `requests` and the changes that
 * need them. Return the flags for that replay, or NULL if it does harm.  Release `after` in both cases. */
const char *ledger_show(struct ledger *ledger, const struct ledger_pool *pool, struct standing *after);

/* Whether a replay of the input with these manifests places every pod that one without them does. */
bool ledger_accepts_patch(struct ledger *ledger, const char *patch);

#endif
