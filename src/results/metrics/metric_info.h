/* metric_info.h - look up a metric's label, unit and direction, and write its values for people */
#ifndef RESULTS_METRICS_METRIC_INFO_H
#define RESULTS_METRICS_METRIC_INFO_H

#include "run/metric_set.h"

/* The metrics that comparisons show, in their order.  One that is not judged has no direction here. */
enum { MOST_COMPARED_METRICS = 64 };
struct compared_metrics {
    struct metric_info at[MOST_COMPARED_METRICS];
    size_t len;
};
struct compared_metrics compared_metrics(void);

/* Whether this is the declaration that holds for the metric. */
bool metric_info_covers(const struct metric_info *info, const char *metric);

/* The declaration of exactly that name, else of the longest prefix; NULL if there is none. */
const struct metric_info *metric_info_find(const char *metric);

/* The same for any name, such as a setting's.  One that is not declared has no unit, and less of it is
 * better. */
struct metric_info metric_info_of(const char *metric);

/* Three or four digits and the unit, as in "34.6 s", "61.2%" or "1,204". */
struct brief amount_text(double value, const char *unit);

/* A difference with its sign: in points of a percentage, in the unit from a baseline of 0, as a factor from a
 * tenfold rise, and otherwise in percent of the baseline. */
struct brief change_text(double difference, double baseline, const char *unit);

#endif
