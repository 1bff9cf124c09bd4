/* metrics.h - a run in numbers
 *
 * A pod that was never placed stays in every count and percentile of `pending`, with its wait up to its
 * deletion or the end of the run.  Percentiles are exact, by nearest rank. */
#ifndef RESULTS_METRICS_H
#define RESULTS_METRICS_H

#include "engine/run.h"

struct metric {
    char *name;
    double value;
};

/* Counts are of the interval that ends at `time`, and levels are at that instant. */
struct interval {
    usec time;
    int64_t created, scheduled, started, pending, running;
};

struct wait_bucket {
    usec limit;
    int64_t count; /* above the limit before, and up to this one */
};

struct cause_total {
    struct reason reason;
    double seconds;
    int64_t pods;
};

struct metrics {
    VEC(struct metric) summary;
    VEC(struct interval) throughput;
    VEC(struct wait_bucket) histogram;
    VEC(struct cause_total) causes; /* longest first */
};

struct metrics metrics_of(const struct run *run);
void metrics_release(struct metrics *metrics);

/* NULL if the run has no such metric. */
const struct metric *metrics_find(const struct metrics *metrics, const char *name);

PRINTF_LIKE(3) void metrics_add(struct metrics *metrics, double value, const char *format, ...);

#endif
