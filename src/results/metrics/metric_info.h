/* metric_info.h - the metrics that runs are compared on: their names for people, units, and which way is
 * better
 */
#ifndef RESULTS_METRICS_METRIC_INFO_H
#define RESULTS_METRICS_METRIC_INFO_H

#include "base/duration.h"
#include "base/vec.h"

enum direction { LESS_IS_BETTER = -1, NEITHER_IS_BETTER, MORE_IS_BETTER };

enum metric_trait {
    METRIC_OF_WORK_DONE = 1, /* whoever is worse on it wins on nothing else */
    METRIC_HEADLINE = 2,     /* a verdict's sentence names it before the others */
    METRIC_OVER_TIME = 4,    /* it grows or thins with the length of the run */
    METRIC_OF_SCALING = 8,   /* it depends on when nodes come and go */
};

struct metric_info {
    const char *topic;
    const char *metric; /* ending in a dot, it stands for one metric a resource */
    const char *label;  /* then follows the resource's name */
    const char *unit;   /* "s", "%", "/s" or "" */
    enum direction direction;
    unsigned traits;
};

/* In the order in which they are shown; a NULL topic ends them. */
extern const struct metric_info metric_infos[];

bool metric_info_covers(const struct metric_info *info, const char *metric);

/* Of any metric.  One that is not in the list has a NULL topic, and less of it is better. */
struct metric_info metric_info_of(const char *metric);

/* Three or four digits and the unit, as in "34.6 s", "61.2%" or "1,204". */
struct brief amount_text(double value, const char *unit);

/* A difference with its sign: in points of a percentage, in the unit from a baseline of 0, as a factor from a
 * tenfold rise, and otherwise in percent of the baseline. */
struct brief change_text(double difference, double baseline, const char *unit);

#endif
