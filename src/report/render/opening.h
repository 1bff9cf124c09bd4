/* opening.h - what happened in a stored run, in a few sentences that make sense on their own
 *
 * The sentences use no row of a pod, so they are the same whether or not the run's pods were stored. */
#ifndef REPORT_RENDER_OPENING_H
#define REPORT_RENDER_OPENING_H

#include "report/render/subject.h"

/* Append them.  Errors are left in the database. */
void describe_run(struct database *database, int64_t run_id, struct text *out);

/* Append how the policy at `position`, from 1, compares with the baseline.  The last one mentions any
 * warnings. */
void describe_contender(struct database *database, const struct subject *comparison, size_t position,
                        struct text *out);

/* Append " This result comes with 2 warnings.", or nothing for a count of 0. */
void mention_warnings(int64_t count, struct text *out);

#endif
