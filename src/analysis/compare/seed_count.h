/* seed_count.h - how many seeds a comparison needs
 *
 * The seeds are doubled until noise leaves no verdict and no rule open, or until a bound that depends only on
 * the trace.  These trial runs are not stored. */
#ifndef ANALYSIS_COMPARE_SEED_COUNT_H
#define ANALYSIS_COMPARE_SEED_COUNT_H

#include "analysis/compare/comparison_runs.h"

/* Set `seeds`, and `replay.until` if the runs still need a common end.  Return 0, or -1 with err set. */
int choose_seeds(struct comparison_runs *comparison_runs, double least_change, const struct rule *rules,
                 size_t rule_count, struct error *err);

#endif
