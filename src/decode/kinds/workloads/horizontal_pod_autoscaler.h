/* horizontal_pod_autoscaler.h - the decoded form of a HorizontalPodAutoscaler, with upstream's defaults */
#ifndef DECODE_KINDS_WORKLOADS_HORIZONTAL_POD_AUTOSCALER_H
#define DECODE_KINDS_WORKLOADS_HORIZONTAL_POD_AUTOSCALER_H

#include "model/usage.h"

struct hpa_metric {
    uint32_t resource; /* CPU or memory; NONE for a metric that no table of usage gives */
    bool is_utilization;
    int64_t target; /* a percentage of the requests, or an amount for each pod */
};

struct hpa_policy {
    bool is_percent;
    int32_t value;
    usec period;
};

enum hpa_select { HPA_SELECT_MAX, HPA_SELECT_MIN, HPA_SELECT_DISABLED };

struct hpa_rules {
    usec window;      /* NEVER if the controller's own applies */
    double tolerance; /* negative if the controller's own applies */
    enum hpa_select select;
    SPAN(struct hpa_policy) policies;
};

struct hpa_spec {
    sym target_kind, target_name;
    int32_t least, most; /* `most` is below `least` if the API server would refuse the object */
    SPAN(struct hpa_metric) metrics;
    bool has_behavior;
    struct hpa_rules up, down;
};

/* Keys that are equal for an autoscaler and the workloads that it targets.  hpa_workload_key is 0 for a
 * workload that cannot be scaled. */
uint64_t hpa_target_key(const struct catalog *catalog, const struct object *hpa);
uint64_t hpa_workload_key(const struct catalog *catalog, const struct workload *workload);

/* How many of the autoscaler's metrics the sample gives. */
size_t hpa_known_metrics(const struct hpa_spec *spec, const struct usage_sample *sample);

/* Whether a replay models the autoscaler at the time of its target's sample.  A log shows what the real one
 * did, and that is better than a model that lacks a metric. */
bool hpa_is_modelled(const struct hpa_spec *spec, const struct usage_sample *sample, bool has_log);

#endif
