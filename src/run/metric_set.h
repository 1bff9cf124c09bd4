/* metric_set.h - a group of metrics: what each means, and the function that measures them
 *
 * results/metrics/metric_sets.def lists the sets that every run has.  A component names its own in its
 * declaration. Sets are measured on several threads, so `measure` must only read the run. */
#ifndef RUN_METRIC_SET_H
#define RUN_METRIC_SET_H

#include "base/samples.h"
#include "run/run.h"

enum direction { LESS_IS_BETTER = -1, NEITHER_IS_BETTER, MORE_IS_BETTER };

enum metric_trait {
    METRIC_OF_WORK_DONE = 1, /* whoever is worse on it wins on nothing else */
    METRIC_HEADLINE = 2,     /* a verdict's sentence names it before the others */
    METRIC_OVER_TIME = 4,    /* it grows or thins with the length of the run */
    METRIC_OF_SCALING = 8,   /* it depends on when nodes come and go */
    METRIC_OF_RISK = 16,     /* it measures what a failure or a burst of load would break */
    METRIC_NOT_JUDGED = 32,  /* a comparison shows it, and never calls it better or worse */
};

struct metric_info {
    const char
        *metric; /* one that ends in a dot stands for every metric that starts so, such as one a resource */
    const char *label; /* for people */
    const char *unit;  /* "s", "%", "/s" or "" */
    enum direction direction;
    unsigned traits;

    /* Only for a metric that comparisons show: the heading that it stands under, and its place among all
     * such. */
    const char *topic;
    int place;
};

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

struct metric_set {
    const struct metric_info *infos; /* every metric that it may add; a zeroed one ends them */
    void (*measure)(struct metrics *metrics, const struct run *run);
};

PRINTF_LIKE(3) void metrics_add(struct metrics *metrics, double value, const char *format, ...);

/* NAME.mean, NAME.p50 and so on, unless the list is empty.  It is left sorted. */
void metrics_add_spread(struct metrics *metrics, const char *name, samples *list);

/* Put the summary in order of name from that position on, so that it does not depend on the input's order. */
void metrics_sort_from(struct metrics *metrics, size_t first);

/* Counts under names that only the run knows. */
struct named_count {
    const char *name;
    int64_t count;
};
typedef VEC(struct named_count) named_counts;

void named_counts_add(named_counts *counts, const char *name);

/* Add PREFIX.NAME for each count, in order of name, and release the counts. */
void metrics_add_named(struct metrics *metrics, const char *prefix, named_counts *counts);

#endif
