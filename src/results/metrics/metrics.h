/* metrics.h - a run in numbers
 *
 * A pod that was never placed stays in every count and percentile of `pending`, with its wait up to its
 * deletion or the end of the run.  Percentiles are exact, by nearest rank. */
#ifndef RESULTS_METRICS_METRICS_H
#define RESULTS_METRICS_METRICS_H

#include "base/samples.h"
#include "run/run.h"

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

/* The pods that share a namespace, say; those found in place are left out. */
struct wait_group {
    const char *dimension;
    char *name;
    int64_t pods, never_placed;
    double seconds; /* their waits from submission, added up */
};

/* The same index as in the run's jobs. */
struct job_figures {
    usec wait;    /* to its last pod's binding, else to its end or the run's */
    usec started; /* when its minimum was first running, or NEVER */
    double slowdown;
    double idle, lost; /* CPU seconds */
    bool starved;
};

/* The GPUs at one instant, in percent of all that there are. */
struct gpu_point {
    usec time;
    uint32_t arrived; /* what the pods so far have asked for, under --inflate; else NONE */
    double allocated, fragmented;
};

struct metrics {
    VEC(struct metric) summary;
    VEC(struct interval) throughput;
    VEC(struct wait_bucket) histogram;
    VEC(struct cause_total) causes; /* longest first */
    VEC(struct wait_group) groups;
    VEC(struct job_figures) jobs;
    VEC(struct gpu_point) gpu_curve;
};

struct metrics metrics_of(const struct run *run);
struct metrics metrics_on_threads(const struct run *run, size_t threads); /* the same, sooner */
void metrics_release(struct metrics *metrics);

/* NULL if the run has no such metric. */
const struct metric *metrics_find(const struct metrics *metrics, const char *name);

PRINTF_LIKE(3) void metrics_add(struct metrics *metrics, double value, const char *format, ...);

/* NAME.mean, NAME.p50 and so on, unless the list is empty.  It is left sorted. */
void metrics_add_spread(struct metrics *metrics, const char *name, samples *list);

/* Put the summary in order of name from that position on, so that it does not depend on the input's order. */
void metrics_sort_from(struct metrics *metrics, size_t first);

#endif
