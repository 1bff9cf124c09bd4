/* unlisted_budgets.h - when it matters that the input is of a form that lists no PodDisruptionBudgets
 *
 * A budget can hold up any eviction, such as those of a drain or an upgrade.  It changes little else. */
#ifndef RUN_UNLISTED_BUDGETS_H
#define RUN_UNLISTED_BUDGETS_H

#include "run/run.h"

/* Add an omission to a run that has ended, if it evicted a pod and no other input has supplied budgets. */
void run_note_unlisted_budgets(struct run *run);

#endif
