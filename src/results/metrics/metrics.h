/* metrics.h - compute a run's metrics
 *
 * A pod that was never placed stays in every count and percentile of `pending`, with its wait up to its
 * deletion or the end of the run.  Percentiles are exact, by nearest rank. */
#ifndef RESULTS_METRICS_METRICS_H
#define RESULTS_METRICS_METRICS_H

#include "run/metric_set.h"

struct metrics metrics_of(const struct run *run);
/* Like metrics_of, but in parallel. */
struct metrics metrics_on_threads(const struct run *run, size_t threads);
void metrics_release(struct metrics *metrics);

/* NULL if the run has no such metric. */
const struct metric *metrics_find(const struct metrics *metrics, const char *name);

#endif
