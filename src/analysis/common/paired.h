/* paired.h - the difference between two series of runs, seed by seed
 *
 * One seed gives every policy the same draws, so much of the noise cancels within a pair. */
#ifndef ANALYSIS_COMMON_PAIRED_H
#define ANALYSIS_COMMON_PAIRED_H

#include <stdbool.h>
#include <stddef.h>

/* A zeroed struct has no pairs. */
struct paired {
    size_t pairs, rises, falls;
    double baseline, value, difference; /* means */
    double squares;                     /* of the differences' deviations from their mean */
};

void paired_add(struct paired *paired, double baseline, double value);

/* Half the width of the difference's 95% interval, by Student's t; NaN with fewer than two pairs. */
double paired_margin(const struct paired *paired);

/* 1 or -1 if the whole interval, or the only difference, lies on that side of 0; else 0. */
int paired_sign(const struct paired *paired);

/* The same, but also 1 or -1 if every pair differs that way, however much they scatter. */
int paired_lean(const struct paired *paired);

#endif
