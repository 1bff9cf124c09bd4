/* changes.h - apply manifests to the patched input, as `podsim fit` does */
#ifndef ANALYSIS_ADVISE_RESILIENCE_CHANGES_H
#define ANALYSIS_ADVISE_RESILIENCE_CHANGES_H

#include <jansson.h>

#include "analysis/advise/check.h"
#include "analysis/fit/items.h"
#include "analysis/fit/starting_point.h"

/* A zeroed struct is empty and ready. */
struct change_trial {
    const struct advice_request *request;
    struct trace *input;
    struct replay_setup setup;
    struct starting_point start;
    struct change_replay replay;
    fit_items items; /* judged, without their obstacles */
};

/* `patch` may be NULL.  `change` is a list of manifests.  Return 0, or -1 with the request's error set.
 * Release the trial in both cases. */
int change_trial_run(struct change_trial *trial, struct adviser *adviser, const char *patch,
                     const json_t *change);
void change_trial_release(struct change_trial *trial); /* leaves it empty and ready */

/* A clause that can follow "because".  `obstacle` may be NULL. */
const char *obstacle_clause(const struct adviser *adviser, const struct obstacle *obstacle);

#endif
