/* check.h - what a check of `podsim advise` is written against
 *
 * A check is one file that defines a `struct check`, and one line in checks.def.  It looks for a fault, makes
 * a remedy, and replays the input with that remedy: see trial.h.  It advises only what such a replay has
 * shown.  It always says what it looked at, and what it could not cure or tell: see advice.h. */
#ifndef ANALYSIS_ADVISE_CHECK_H
#define ANALYSIS_ADVISE_CHECK_H

#include "analysis/advise/advice.h"
#include "analysis/advise/value.h"
#include "policy/component/policy.h"

/* What the command line asks, and how it reads a policy.  Call the functions on the main thread only. */
struct advice_request {
    /* The input as it is, with its prices.  It is not const because loading a policy adds to its catalog. */
    struct trace *trace;
    const char *policy_name; /* as -p gives it, with the batch systems that the input uses */
    const struct policy *policy;
    const char *goal; /* as --goal gives it, or NULL */
    uint64_t seed;
    size_t threads;
    struct progress progress;
    word_list ignored;

    /* Give a new trace the prices and the instance types.  Return 0, or -1 with `err` set. */
    int (*prepare_trace)(void *context, struct trace *trace);
    /* Load a policy with the user's --set and --plugin.  Return NULL on failure, with `err` set. */
    struct policy *(*load_policy)(void *context, struct trace *trace, const char *spec);
    void *context;
    /* Append a clause that can follow "because", for a cause_name and its detail, which may be empty. */
    void (*describe_cause)(const char *cause, const char *detail, struct text *out);
    struct error *err;
};

struct adviser {
    const struct advice_request *request;
    const struct run *baseline; /* the input under the user's policy and seed, to its natural end */
    struct findings *findings;
};

struct check {
    const char *name; /* one word, such as "budgets" */
    /* Return 0, or -1 with the request's error set, which ends the command.  So return -1 only for a mistake
     * of the user's.  A remedy that cannot be replayed is a gap. */
    int (*run)(struct adviser *adviser);
};

#define CHECK(name) extern const struct check name;
#include "analysis/advise/checks.def"
#include "analysis/advise/wording.h"
#undef CHECK

#endif
