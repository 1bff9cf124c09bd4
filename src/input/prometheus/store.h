/* store.h - gathers samples from any source and in any order, as the values that each object had over time
 *
 * Equal samples that follow one another are stored as one span.  Memory therefore follows the objects and
 * their changes, and not the samples.  A staleness marker is ignored, because only some sources have them. */
#ifndef INPUT_PROMETHEUS_STORE_H
#define INPUT_PROMETHEUS_STORE_H

#include "input/prometheus/container_usage.h"
#include "input/prometheus/families.h"
#include "input/prometheus/selector.h"

struct sample_span {
    usec first, last; /* the times of its samples */
    usec step;        /* between its last two samples, or 0 */
    usec until;       /* when the value no longer holds; lifetimes_build sets this */
    double value;
};

struct series {
    enum family family;
    sym labels[KEPT_LABELS];
    VEC(struct sample_span) spans;
};

/* Only pods have a UID in metrics, and only in newer versions. */
struct observed_object {
    enum kind kind;
    sym namespace, name, uid;
    usec last_seen;
    uint64_t last_target; /* the scrape target that showed it then */
    index_vec series;
};

/* The samples of one metric from one scrape target. */
struct scrape_clock {
    uint64_t target;
    usec first, last;
};

struct metric_store {
    struct symbols symbols;
    VEC(struct observed_object) objects;
    VEC(struct series) series;
    struct map scrapes; /* the set of the samples' times */
    VEC(struct scrape_clock) clocks;
    struct map intervals; /* how often each time passed between two samples of a clock */
    usec latest_renewal;  /* of a Lease in a scrape, which shows best when the scrape was taken */
    struct container_usage usage;
    size_t all_series;
    size_t
        relevant_series; /* those of kube-state-metrics or of usage, even if the selector leaves them out */

    /* The rest is private. */
    const struct series_selector *selector;
    struct map types, object_index, series_index, clock_index;
    VEC(sym) clusters;         /* each as label="value" */
    VEC(sym) first_namespaces; /* the labels of kube-system's series, for each time at which it was created */
    struct current_series *current;
};

/* `selector` may be NULL, and must outlive the store. */
struct metric_store *metric_store_create(const struct series_selector *selector);
void metric_store_destroy(struct metric_store *store); /* accepts NULL */

struct sample_sink metric_store_sink(struct metric_store *store);

/* Refuse the samples of several clusters.  Return 0, or -1 with err set. */
int metric_store_check_one_cluster(const struct metric_store *store, struct error *err);

/* Append the metric's full name. */
void write_metric_name(const struct metric_group *group, const struct metric_type *type, struct text *out);

#endif
