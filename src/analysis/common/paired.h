/* paired.h - the difference between two series of runs, compared seed by seed
 *
 * A seed gives every policy the same random draws, so much of the noise cancels within a pair of runs.
 * podsim-compare(1) states the method. */
#ifndef ANALYSIS_COMMON_PAIRED_H
#define ANALYSIS_COMMON_PAIRED_H

#include "run/metric_set.h"

/* A zeroed struct has no pairs. */
struct paired {
    size_t pairs, rises, falls;
    double baseline, value, difference; /* means */
    double squares; /* the sum of the squared deviations of the differences from their mean */
};

void paired_add(struct paired *paired, double baseline, double value);

static inline bool paired_differs(const struct paired *paired)
{
    return paired->rises || paired->falls;
}

#define DEFAULT_LEAST_CHANGE 0.05

/* The chance of any false verdict is 5%, shared between the metrics and the groups of pods. */
#define ERROR_RATE_OF_METRICS 0.04
#define ERROR_RATE_OF_GROUPS 0.01

/* By default a comparison starts with FEWEST_SEEDS, and doubles them up to MOST_ADDED_SEEDS. */
enum { FEWEST_SEEDS = 5, MOST_ADDED_SEEDS = 160 };

/* What a difference must pass to count. */
struct criterion {
    double critical;     /* the value of Student's t that sets the interval's width */
    double least_change; /* as a fraction of the baseline */
};

/* For a family of `tests` differences, of which any may be called a change by chance with at most
 * `error_rate`. */
struct criterion criterion_of_family(size_t pairs, size_t tests, double error_rate, double least_change);

/* For one difference that the user has named: the ordinary 95% interval. */
struct criterion criterion_of_one(size_t pairs);

/* Half the width of the interval of the mean difference; 0 with one pair. */
double paired_margin(const struct paired *paired, struct criterion criterion);

enum trend {
    TREND_FALL = LESS_IS_BETTER,
    TREND_FLAT, /* the whole interval is smaller than the least change */
    TREND_RISE = MORE_IS_BETTER,
    TREND_TOO_NOISY
};

/* A rise or a fall must be both beyond noise and large enough to matter.  In work done, any amount matters.
 */
enum trend paired_trend(const struct paired *paired, struct criterion criterion,
                        const struct metric_info *info);

/* The sign of the difference if it is beyond noise, or if every pair has that sign; otherwise 0. */
int paired_lean(const struct paired *paired, struct criterion criterion);

#endif
