/* verify.h - would the policy have done what the recorded scheduler did?
 *
 * Each binding, refusal and preemption is judged from the recorded state before it, so one difference does
 * not spoil the rest.  What is random or racy upstream is allowed for, and counted apart. */
#ifndef ANALYSIS_VERIFY_VERIFY_H
#define ANALYSIS_VERIFY_VERIFY_H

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

/* Return 0, or -1 with err set if the trace has no pods or no nodes, or a plugin or extender fails.  Release
 * the verification either way. */
int verify(const struct policy *policy, const struct trace *trace, const struct verify_options *options,
           struct verification *out, struct error *err);
void verification_release(struct verification *verification);

/* How many acts had a finding from `best` to `worst`. */
int64_t verification_count(const struct verification *verification, enum act act, enum finding best,
                           enum finding worst);

/* Its counts and errors by name, for --json and --fail-if. */
struct metrics verification_metrics(const struct verification *verification);

#endif
