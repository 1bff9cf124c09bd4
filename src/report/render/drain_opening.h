/* drain_opening.h - how a stored run's --upgrade or --drain went, in a few sentences
 *
 * Errors are left in the database. */
#ifndef REPORT_RENDER_DRAIN_OPENING_H
#define REPORT_RENDER_DRAIN_OPENING_H

#include "results/db/database.h"

/* SQL for a row of drain_budgets that blocks. */
#define BLOCKING_REASON "coalesce(reason, 'the budget waits for other pods, which never become ready')"

/* Whether the run has --upgrade or --drain. */
bool has_drains(struct database *database, int64_t run_id);

/* Whether one of them can never finish. */
bool drains_are_blocked(struct database *database, int64_t run_id);

/* Append the sentences.  The first starts in lower case, to follow the run's conditions. */
void describe_drains(struct database *database, int64_t run_id, struct text *out);

#endif
