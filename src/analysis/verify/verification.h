/* verification.h - the options and the results of `podsim verify` */
#ifndef ANALYSIS_VERIFY_VERIFICATION_H
#define ANALYSIS_VERIFY_VERIFICATION_H

#include <jansson.h>

#include "analysis/verify/admissions.h"
#include "policy/recorded/recorded.h"
#include "results/metrics/metrics.h"

/* How well podsim reproduces a recorded decision.  The values are ordered from best to worst. */
enum finding {
    FINDING_EXACT,
    FINDING_SAMPLED,    /* a different sample of the nodes could give the same decision */
    FINDING_LAGGED,     /* a slightly earlier state of the cluster gives the same decision */
    FINDING_DIFFERENT,  /* the node scores lower than the best, or the message or the victims differ */
    FINDING_IMPOSSIBLE, /* a filter rejects the bound node, or a refused pod fits some node */
    FINDINGS
};

static inline bool finding_disagrees(enum finding finding)
{
    return finding == FINDING_DIFFERENT || finding == FINDING_IMPOSSIBLE;
}

enum act { ACT_BINDING, ACT_REFUSAL, ACT_PREEMPTION, ACTS };

struct disagreement {
    enum act act;
    uint32_t pod; /* an index into the history's pods */
    usec time;
    const char *plugin; /* the plugin that explains the difference, or NULL */
    char *account;
};

struct avoidable {
    uint32_t pod;
    usec duration, from;
    char *what_made_room; /* a description of the change that made room for the pod */
};

/* A metric's value in the recording, and its mean over replays in which the policy makes its own
 * decisions. */
struct prediction_error {
    const char *metric;
    double recorded, modelled;
};

/* A node that the recorded Karpenter launched as another type than podsim would have. */
struct unmatched_launch {
    sym node_claim;
    usec time;
    char *account;
};

struct verification {
    const struct trace *trace;
    int64_t findings[ACTS][FINDINGS];
    int64_t allocations, allocations_matched; /* bindings that allocated devices */
    VEC(struct disagreement) disagreements;   /* only the first few */
    VEC(struct avoidable) avoidable;          /* sorted by scheduler name, then by time */
    VEC(struct prediction_error) comparisons;
    int64_t launches; /* of the recorded Karpenter; 0 unless the policy has Karpenter */
    VEC(struct unmatched_launch) unmatched_launches;
    struct admission_findings kueue;
    int64_t seeds;
    usec lag; /* how far the scheduler's view was allowed to lag behind the cluster */
    struct settings settings;
    struct notes notes;
};

struct verify_options {
    int64_t seeds; /* the number of replays for `comparisons`; 0 for none */
    /* Optional.  Called with podsim's own result for each binding and refusal.  The callback must release
     * `decision`. */
    void (*on_decision)(void *context, json_t *decision);
    void *context;
    struct progress progress;
};

void verification_release(struct verification *verification);

/* The number of decisions of this kind whose finding is between `best` and `worst`, inclusive. */
int64_t verification_count(const struct verification *verification, enum act act, enum finding best,
                           enum finding worst);

/* The verification's counts as named metrics, for --json and --fail-if. */
struct metrics verification_metrics(const struct verification *verification);

#endif
