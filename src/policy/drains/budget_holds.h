/* budget_holds.h - which PodDisruptionBudgets held up the drains, for how long, and which block them */
#ifndef POLICY_DRAINS_BUDGET_HOLDS_H
#define POLICY_DRAINS_BUDGET_HOLDS_H

#include "policy/drains/declaration.h"

/* Call this when the run has ended.  It fills `budgets`, the most harmful first, and gives an `obstacle` to
 * each node whose drain a budget still holds up. */
void find_budget_holds(struct engine *engine, struct drain_figures *figures);

#endif
