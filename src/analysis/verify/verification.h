/* verification.h - the options and the results of `podsim verify` */
#ifndef ANALYSIS_VERIFY_VERIFICATION_H
#define ANALYSIS_VERIFY_VERIFICATION_H

#include <jansson.h>

#include "policy/recorded/recorded.h"
#include "results/metrics/metrics.h"

/* From best to worst. */
enum finding {
    FINDING_EXACT,
    FINDING_SAMPLED,    /* another sample of the nodes allows it */
    FINDING_LAGGED,     /* a state of a moment before allows it */
    FINDING_DIFFERENT,  /* a lower score, another message, or other victims */
    FINDING_IMPOSSIBLE, /* a filter refuses the node; or, of a refusal, some node passes */
    FINDINGS
};

static inline bool finding_disagrees(enum finding finding)
{
    return finding == FINDING_DIFFERENT || finding == FINDING_IMPOSSIBLE;
}

enum act { ACT_BINDING, ACT_REFUSAL, ACT_PREEMPTION, ACTS };

struct disagreement {
    enum act act;
    uint32_t pod; /* in the history */
    usec time;
    const char *plugin; /* that explains it, or NULL */
    char *account;
};

struct avoidable {
    uint32_t pod;
    usec duration, from;
    char *unnoticed; /* what made room for it */
};

/* A figure of the recording, and its mean over free replays. */
struct prediction_error {
    const char *metric;
    double recorded, modelled;
};

struct verification {
    const struct trace *trace;
    int64_t findings[ACTS][FINDINGS];
    VEC(struct disagreement) disagreements; /* the first few */
    VEC(struct avoidable) avoidable;        /* by scheduler name, then time */
    VEC(struct prediction_error) comparisons;
    int64_t seeds;
    usec lag; /* that was allowed for */
    struct settings settings;
    struct notes notes;
};

struct verify_options {
    int64_t seeds; /* of the free replay; 0 for none */
    /* If set, it is given each binding and refusal as podsim computes it, and takes the reference. */
    void (*on_decision)(void *context, json_t *decision);
    void *context;
    struct progress progress;
};

void verification_release(struct verification *verification);

/* How many acts had a finding from `best` to `worst`. */
int64_t verification_count(const struct verification *verification, enum act act, enum finding best,
                           enum finding worst);

/* Its counts and errors by name, for --json and --fail-if. */
struct metrics verification_metrics(const struct verification *verification);

#endif
