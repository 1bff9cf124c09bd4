/* divergence.h - the first decision at which two stored runs differ */
#ifndef ANALYSIS_COMPARE_DIVERGENCE_H
#define ANALYSIS_COMPARE_DIVERGENCE_H

#include "analysis/compare/deciding_factor.h"

/* Append sentences on the runs' first difference to
 * `out`, and store it in the tables `first_decisions` and `first_decision_scores`.  Return its time, or NEVER
 * if the two made the same decisions. */
usec store_first_difference(const struct run_pair *pair, bool names_seed, struct text *out);

#endif
