/* comparison.h - compare stored runs, and store the comparison
 *
 * Everything is worked out from the results file, so new runs, stored runs and recordings are treated alike.
 * A contender is one policy or recording, as in the table `contenders`.  The first is the baseline.  Runs are
 * paired by seed, and a recording is paired with every seed. */
#ifndef ANALYSIS_COMPARE_COMPARISON_H
#define ANALYSIS_COMPARE_COMPARISON_H

#include "analysis/common/gate.h"
#include "policy/common/permissions.h"
#include "results/db/database.h"
#include "results/metrics/metric_info.h"

enum verdict {
    VERDICT_SAME,
    VERDICT_BETTER,
    VERDICT_WORSE,
    VERDICT_HIGHER,
    VERDICT_LOWER,
    VERDICT_WITHHELD,
    VERDICT_UNCLEAR
};

/* A metric that all the paired runs have. */
struct difference {
    char *metric;
    struct paired paired;
};

/* A difference that the comparison reports, and its verdict. */
struct metric_verdict {
    const struct difference *difference;
    struct metric_info info;
    char *label;
    enum verdict verdict;
};

/* Why one side of a pair may not be called better. */
struct withheld_reason {
    const struct difference *undone; /* the metric of work done that it is worse on, or NULL */
    bool cut_short;                  /* it ends sooner than the other, with work still waiting */
};

struct contender {
    const char *name;
    VEC(int64_t) runs; /* at least one; the first has all its rows */
    double replayed;   /* its mean wait up to the recording's end; NaN to use its runs' own mean wait */

    /* How it compares with the baseline.  comparison_evaluate fills these in. */
    VEC(struct difference) differences; /* by metric */
    VEC(struct metric_verdict) metric_verdicts;
    struct withheld_reason withheld_reason, baseline_withheld_reason;
    size_t pairs;
    struct criterion criterion;
    bool other_inputs, other_length, nodes_recorded;
    bool judged_on_wait; /* admission holds jobs back under some policy of the comparison */
};

struct comparison {
    const char *command;
    VEC(struct contender) contenders;
    double history;                 /* the recording's mean wait; NaN if there is none */
    double least_change;            /* the smallest change that matters, as a fraction of the baseline */
    struct permissions permissions; /* to load the plugins that the runs used */
    int64_t id;
};

/* Add a contender from the file: the run of that number; or the latest of that name, with those that differ
 * from it only in their seed.  Errors are left in the database. */
void comparison_add_stored(struct comparison *comparison, struct database *database, const char *run);

/* Work out the comparison and store it.  Unless `persists`, it is gone when the database is closed, and the
 * file is not written.  Errors are left in the database. */
void comparison_evaluate(struct comparison *comparison, struct database *database, bool persists);

void comparison_release(struct comparison *comparison);

/* NULL if some run lacks the metric. */
const struct difference *contender_difference(const struct contender *contender, const char *metric);

/* The means of a metric under both policies; zeros if some run lacks it. */
struct paired contender_means(const struct contender *contender, const char *metric);

/* Whether the metric is above 0 under either policy. */
static inline bool contender_has_any(const struct contender *contender, const char *metric)
{
    struct paired means = contender_means(contender, metric);
    return means.baseline > 0 || means.value > 0;
}

/* The difference in a metric between any two contenders of an evaluated comparison. */
struct paired comparison_pair(const struct comparison *comparison, struct database *database, size_t baseline,
                              size_t other, const char *metric);

/* Judge a contender against a rule of --fail-if.  Return 0, or -1 with err set if it lacks the metric. */
int comparison_judge_rule(const struct comparison *comparison, const struct contender *contender,
                          const struct rule *rule, struct gate_result *out, struct error *err);

/* Whether its runs were made with --inflate. */
bool contender_is_inflated(const struct contender *contender);

/* The sentences that comparison_evaluate stores.  Each describe_ function appends to `out`. */
void describe_verdict(const struct contender *baseline, const struct contender *contender, struct text *out);
void store_comparison_notes(const struct comparison *comparison, struct database *database);

/* "By mean wait: gang 87 s = kueue 88 s; fifo 2 h."; nothing if the contenders cannot be ranked on it. */
void describe_ranking(const struct comparison *comparison, struct database *database, const char *metric,
                      struct text *out);

#endif
