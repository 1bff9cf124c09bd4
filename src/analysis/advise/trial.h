/* trial.h - one replay of the input with a remedy
 *
 * A trial reads the remedy's very texts, in the way that `podsim replay INPUT PATCH -p POLICY` reads the
 * files that --write makes of them.  Every function that returns an int returns 0, or -1 with the request's
 * error set.  Release the trial in both cases. */
#ifndef ANALYSIS_ADVISE_TRIAL_H
#define ANALYSIS_ADVISE_TRIAL_H

#include "analysis/advise/check.h"
#include "whatif/what_if.h"

/* A zeroed struct is empty and ready. */
struct advice_trial {
    struct trace *trace; /* its symbols and indices are its own, so compare objects by name */
    struct policy *policy;
    struct run *run;
    bool is_unchanged; /* it has no remedy and no what-if, so the baseline is a replay of it */
};

/* The value of each what-if's flag, or NULL. */
struct trial_what_ifs {
    const char *of[WHAT_IFS];
};

/* Build the trace and load the policy.  `remedy` and `what_ifs` may be NULL. */
int trial_prepare(struct advice_trial *trial, const struct adviser *adviser, const struct remedy *remedy,
                  const struct trial_what_ifs *what_ifs);

/* Replay a prepared trial with the user's seed.  `until` may be NEVER. */
int trial_run(struct advice_trial *trial, const struct adviser *adviser, usec until);

/* Leaves the trial empty and ready. */
void trial_release(struct advice_trial *trial);

/* Load the remedy's policy, or else the user's, for any trace.  For a remedy without a patch, the request's
 * own trace will do.  The caller destroys the policy.  Return NULL on failure, with the request's error set.
 */
struct policy *remedy_load_policy(const struct advice_request *request, const struct remedy *remedy,
                                  struct trace *trace);

/* Append the remedy's policy to `spec`, with paths[i] in the place of the name of files[i]. */
void remedy_policy_with_paths(const struct remedy *remedy, const char *const *paths, struct text *spec);

#endif
