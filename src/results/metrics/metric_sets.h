/* metric_sets.h - every set of metrics: those in metric_sets.def, and then the components' own */
#ifndef RESULTS_METRICS_METRIC_SETS_H
#define RESULTS_METRICS_METRIC_SETS_H

#include "run/metric_set.h"

struct listed_metrics {
    const struct metric_set *set;
    const struct declaration *component; /* NULL for a set that every run has */
};

/* Get the set at `index`.  Return false if that is past the last set. */
bool metric_set_at(size_t index, struct listed_metrics *out);

#endif
