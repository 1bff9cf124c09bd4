/* deciding_factor.h - why two runs that agreed so far make different decisions
 *
 * Each run's cluster is rebuilt at its own decision, and its own policy filters and scores the nodes again.
 */
#ifndef ANALYSIS_COMPARE_DECIDING_FACTOR_H
#define ANALYSIS_COMPARE_DECIDING_FACTOR_H

#include "policy/common/permissions.h"
#include "results/db/database.h"

/* The baseline's run, and then that of the contender at `position`. */
struct run_pair {
    struct database *database;
    int64_t comparison_id, position;
    const char *names[2];
    int64_t run_ids[2];
    struct permissions permissions; /* to load the plugins that they used */
};

/* A binding or an eviction. */
struct stored_decision {
    usec time; /* NEVER if the run makes no further decision */
    bool evicts;
    uint32_t pod_id;
    char pod[400], node[256];
    char identity[400]; /* equal for pods that stand for the same one in both runs */
};

/* `decisions` are the baseline's and the contender's.  Append a sentence to `out`, and write the tables
 * `first_decisions` and `first_decision_scores`.  A run that cannot be rebuilt is no error: the sentence then
 * says that podsim cannot tell. */
void store_deciding_factor(const struct run_pair *pair, const struct stored_decision decisions[2],
                           struct text *out);

#endif
