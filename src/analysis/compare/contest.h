/* contest.h - stored runs held against one another, and the comparison that is stored for it
 *
 * Everything is worked out from the results file, so fresh runs, stored runs and recordings take one path.
 * The first contender is the baseline.  Runs pair by seed; a recording pairs with every seed. */
#ifndef ANALYSIS_COMPARE_CONTEST_H
#define ANALYSIS_COMPARE_CONTEST_H

#include "analysis/common/paired.h"
#include "results/db/database.h"
#include "results/metrics/measures.h"

enum verdict { VERDICT_SAME, VERDICT_BETTER, VERDICT_WORSE, VERDICT_HIGHER, VERDICT_LOWER, VERDICT_WITHHELD };

/* A metric that all the paired runs have. */
struct difference {
    char *metric;
    struct paired paired;
};

/* One that is shown. */
struct ruling {
    const struct difference *difference;
    struct measure measure;
    char *label;
    enum verdict verdict;
};

/* Why one side of a pair may win on nothing. */
struct handicap {
    const struct difference *undone; /* the measure of work done that it is worse on, or NULL */
    bool cut_short;                  /* it ends sooner than the other, with work still waiting */
};

struct contender {
    const char *name;
    VEC(int64_t) runs; /* at least one; the first has all its rows */
    double replayed;   /* its mean wait up to the recording's end; NaN if its runs' own will do */

    /* Against the baseline, from contest_judge. */
    VEC(struct difference) differences; /* by metric */
    VEC(struct ruling) rulings;
    struct handicap handicap, baseline_handicap;
    size_t pairs;
    bool other_inputs, other_length, nodes_recorded;
    bool judged_on_wait; /* admission holds jobs back under some policy of the contest */
};

struct contest {
    const char *command;
    VEC(struct contender) contenders;
    double history; /* the recording's mean wait; NaN if there is none */
    int64_t id;
};

/* Add a contender from the file: the run of that number; or the latest of that name, with those that differ
 * from it only in their seed.  Failure is the database's. */
void contest_enter_stored(struct contest *contest, struct database *database, const char *run);

/* Work out the comparison and store it.  Unless `lasts`, it is gone when the database is closed, and the file
 * is not written.  Failure is the database's. */
void contest_judge(struct contest *contest, struct database *database, bool lasts);

void contest_release(struct contest *contest);

/* NULL if some run lacks the metric. */
const struct difference *contender_difference(const struct contender *contender, const char *metric);

/* For contest.c: the words.  Each appends to `out`, or stores. */
void describe_verdict(const struct contender *baseline, const struct contender *contender, struct text *out);
void store_comparison_notes(const struct contest *contest, struct database *database);

/* "By mean wait: gang 87 s; kueue 90 s; fifo 2 h."; nothing if the contenders cannot be ranked on it. */
void describe_ranking(const struct contest *contest, const char *metric, struct text *out);

/* Return when it was, or NEVER if the two made the same decisions. */
usec describe_first_difference(struct database *database, const struct contender *baseline,
                               const struct contender *contender, struct text *out);

#endif
