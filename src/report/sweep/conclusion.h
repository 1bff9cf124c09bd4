/* conclusion.h - what a sweep shows, in a few sentences that make sense on their own */
#ifndef REPORT_SWEEP_CONCLUSION_H
#define REPORT_SWEEP_CONCLUSION_H

#include "report/sweep/figures.h"

/* Append the size of the Pareto front, the best point for each goal, and the points on the front that keep
 * most pods waiting longer than need be.  Append nothing for a sweep that has not been ranked. */
void describe_sweep(const struct sweep_figures *figures, struct text *out);

#endif
