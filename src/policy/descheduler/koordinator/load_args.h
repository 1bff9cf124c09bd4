/* load_args.h - the arguments of Koordinator's LowNodeLoad, with upstream's defaults */
#ifndef POLICY_DESCHEDULER_KOORDINATOR_LOAD_ARGS_H
#define POLICY_DESCHEDULER_KOORDINATOR_LOAD_ARGS_H

#include "policy/descheduler/arguments.h"

/* The first two have the numbers of their resources. */
enum { LOAD_CPU, LOAD_MEMORY, LOAD_PODS, LOADS };

struct anomaly_condition {
    usec timeout;
    int32_t abnormalities, normalities;
};

struct load_pool {
    struct selector nodes;
    bool deviations;                /* the thresholds are distances from the mean */
    bool tracks[LOADS];             /* memory always is, even without a threshold */
    double low[LOADS], high[LOADS]; /* percentages */
    double weights[LOADS];
    struct anomaly_condition anomaly;
};

struct load_args {
    SPAN(struct load_pool) pools; /* the last is made of the top-level fields */
    struct choice_lists namespaces;
    SPAN(struct selector) pods; /* a pod must match one of these, unless the list is empty */
    int32_t fewest_nodes;
    usec detector_lifetime;
    bool node_fit, paused, dry_run;
};

extern const struct field load_fields[];

/* Returns a `struct load_args`. */
const void *load_args_read(const struct args_reading *reading, struct value value);

#endif
