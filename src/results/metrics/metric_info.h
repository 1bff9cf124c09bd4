/* metric_info.h - look up a metric's label, unit and direction, and format its values for people */
#ifndef RESULTS_METRICS_METRIC_INFO_H
#define RESULTS_METRICS_METRIC_INFO_H

#include "run/metric_set.h"

/* The metrics that comparisons show, in order.  Those with METRIC_NOT_JUDGED have NEITHER_IS_BETTER here. */
enum { MOST_COMPARED_METRICS = 64 };
struct compared_metrics {
    struct metric_info at[MOST_COMPARED_METRICS];
    size_t len;
};
struct compared_metrics compared_metrics(void);

/* Whether `info` is the declaration that metric_info_find gives for the metric. */
bool metric_info_covers(const struct metric_info *info, const char *metric);

/* The declaration with exactly that name, or otherwise with the longest matching prefix; NULL if there is
 * none. */
const struct metric_info *metric_info_find(const char *metric);

/* Like metric_info_find, but for any name, such as a setting's.  An undeclared name has no unit, and
 * LESS_IS_BETTER. */
struct metric_info metric_info_of(const char *metric);

/* Three or four digits and the unit, as in "34.6 s", "61.2%" or "1,204". */
struct brief amount_text(double value, const char *unit);

/* Format a difference, with its sign.  It is normally a percentage of the baseline: "+12%".  A difference
 * between percentages is in percentage points: "+2.5 points".  From a baseline of 0 it is in the metric's
 * unit: "+3 s".  A rise to tenfold or more is a factor: "38-fold". */
struct brief change_text(double difference, double baseline, const char *unit);

#endif
