/* metric_set.h - a group of metrics: what each means, and the function that measures them
 *
 * results/metrics/metric_sets.def lists the sets that every run has.  A component names its own set in its
 * declaration.  Sets are measured on several threads, so `measure` must not change the run. */
#ifndef RUN_METRIC_SET_H
#define RUN_METRIC_SET_H

#include "base/samples.h"
#include "run/run.h"

enum direction { LESS_IS_BETTER = -1, NEITHER_IS_BETTER, MORE_IS_BETTER };

enum metric_trait {
    METRIC_OF_WORK_DONE = 1, /* if a policy is worse on this metric, its other gains do not count */
    METRIC_HEADLINE = 2,     /* a verdict names this metric before others */
    METRIC_OVER_TIME = 4,    /* the value depends on the length of the run */
    METRIC_OF_SCALING = 8,   /* the value depends on when nodes are added and removed */
    METRIC_OF_RISK = 16,     /* measures what a failure or a burst of load would break */
    METRIC_NOT_JUDGED = 32,  /* comparisons show it, but never call it better or worse */
};

struct metric_info {
    /* The metric's name.  A name that ends in a dot is a prefix: "utilisation." covers "utilisation.cpu". */
    const char *metric;
    /* Shown in tables and inside sentences.  For a prefix, comparisons put the rest of the name before it. */
    const char *label;
    const char *unit; /* "s", "%", "/s" or "" */
    enum direction direction;
    unsigned traits;

    /* Only for a metric that comparisons show: the heading under which it appears, and its sort key among all
     * such metrics. */
    const char *topic;
    int place;
};

struct metric {
    char *name;
    double value;
};

/* `created`, `scheduled` and `started` count events in the interval that ends at `time`.  `pending` and
 * `running` are the numbers of pods at that instant. */
struct interval {
    usec time;
    int64_t created, scheduled, started, pending, running;
};

struct wait_bucket {
    usec limit;
    int64_t count; /* waits above the previous bucket's limit, up to and including this limit */
};

struct cause_total {
    struct reason reason;
    double seconds;
    int64_t pods;
};

/* Pods that have something in common, such as a namespace.  Pods that were already on a node are left out. */
struct wait_group {
    const char *dimension;
    char *name;
    int64_t pods, never_placed;
    double seconds; /* the sum of their waits from submission */
};

/* Has the same index as the job in run.jobs. */
struct job_figures {
    usec wait;    /* until the last pod's binding, or otherwise until the job or the run ended */
    usec started; /* when the job's minimum number of pods was first running, or NEVER */
    double slowdown;
    double idle, lost; /* CPU seconds */
    bool starved;
};

/* GPU use at one instant, in percent of the cluster's GPUs. */
struct gpu_point {
    usec time;
    uint32_t arrived; /* with --inflate, what the pods so far have requested; otherwise NONE */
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
    const struct metric_info *infos; /* every metric that `measure` may add; ends with a zeroed entry */
    void (*measure)(struct metrics *metrics, const struct run *run);
};

PRINTF_LIKE(3) void metrics_add(struct metrics *metrics, double value, const char *format, ...);

/* Add NAME.mean, NAME.p50 and so on, unless the list is empty.  This sorts the list. */
void metrics_add_spread(struct metrics *metrics, const char *name, samples *list);

/* Sort the summary by name from index `first` on, so that its order does not depend on the input's. */
void metrics_sort_from(struct metrics *metrics, size_t first);

/* Counts whose names are known only once the run has ended. */
struct named_count {
    const char *name;
    int64_t count;
};
typedef VEC(struct named_count) named_counts;

void named_counts_add(named_counts *counts, const char *name);

/* Add PREFIX.NAME for each count, in order of name, and release the counts. */
void metrics_add_named(struct metrics *metrics, const char *prefix, named_counts *counts);

#endif
