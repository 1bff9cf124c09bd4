/* paired.h - the difference between two series of runs, compared seed by seed
 *
 * A seed gives every policy the same random draws, so much of the noise cancels within a pair of runs. */
#ifndef ANALYSIS_COMMON_PAIRED_H
#define ANALYSIS_COMMON_PAIRED_H

#include <stdbool.h>
#include <stddef.h>

/* A zeroed struct has no pairs. */
struct paired {
    size_t pairs, rises, falls;
    double baseline, value, difference; /* means */
    double squares; /* the sum of the squared deviations of the differences from their mean */
};

void paired_add(struct paired *paired, double baseline, double value);

/* Half the width of the 95% confidence interval of the mean difference, by Student's t.  NaN with fewer than
 * two pairs. */
double paired_margin(const struct paired *paired);

/* 1 if the whole confidence interval is above 0, -1 if it is below 0, and otherwise 0.  With one pair, the
 * sign of the difference. */
int paired_sign(const struct paired *paired);

/* Like paired_sign, but also 1 or -1 if all the differences have that sign, however much they vary. */
int paired_lean(const struct paired *paired);

#endif
