/* admissions.h - the results of checking a recorded Kueue's decisions */
#ifndef ANALYSIS_VERIFY_ADMISSIONS_H
#define ANALYSIS_VERIFY_ADMISSIONS_H

#include "policy/component/policy.h"

enum admission_check { CHECK_ADMISSION, CHECK_FLAVORS, CHECK_TOPOLOGY, CHECK_PREEMPTION, ADMISSION_CHECKS };

struct unmatched_admission {
    usec time;
    char *account; /* begins with the Workload's name */
};

struct admission_findings {
    int64_t checked[ADMISSION_CHECKS], matched[ADMISSION_CHECKS];
    int64_t by_lag; /* admissions and preemptions that match only in a slightly different state */
    VEC(struct unmatched_admission) unmatched; /* only the first few */
};

/* If the policy has Kueue, decide each recorded admission and preemption again, from the recorded state. */
void verify_admissions(const struct policy *policy, const struct trace *trace, struct admission_findings *out,
                       struct notes *notes);
void admission_findings_release(struct admission_findings *findings);

/* Kueue decides from a cache, which shows its own admissions before the log does, and other changes after.
 * A decision may therefore match a state that is up to this far from the log's. */
#define ADMISSION_LAG SECOND

#endif
