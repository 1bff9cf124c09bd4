/* utilization.h - what LowNodeUtilization and HighNodeUtilization share: thresholds, and moving load
 *
 * Usage is what pods request.  The room on all destinations is one pool, so no pod is checked against any
 * node. */
#ifndef POLICY_DESCHEDULER_PLUGINS_UTILIZATION_H
#define POLICY_DESCHEDULER_PLUGINS_UTILIZATION_H

#include "policy/descheduler/pass.h"

enum { MOST_THRESHOLDS = 16 };

/* CPU, memory and pods are always tracked, but classify nodes only if they are named. */
struct threshold {
    uint32_t resource;
    bool named;
    double low, high; /* percentages; `high` is what a destination is filled to */
};

struct utilization {
    struct threshold thresholds[MOST_THRESHOLDS];
    size_t threshold_count;
    int32_t fewest_nodes; /* nothing happens unless more than this are under-used */
    struct choice_lists namespaces;
    int32_t most_per_node; /* or UNLIMITED */
    bool empties;          /* a source is left only when the room runs out, not when it is below `high` */
    bool only_named;       /* only pods that request a named resource are evicted */
};

#define UTILIZATION_FIELDS                                                                                   \
    MAP("thresholds"), INTEGER("numberOfNodes"), OBJECT("evictableNamespaces", choice_list_fields)

/* Those fields.  Every `high` is 100. */
struct utilization utilization_read(const struct args_reading *reading, struct value args);

/* One of the percentages in a map of thresholds. */
double utilization_read_percent(const struct args_reading *reading, const char *field, struct child entry);

double utilization_percent(const struct cluster *cluster, uint32_t resource, uint32_t node);

/* Every named resource is at its low threshold or below. */
bool utilization_is_low(const struct utilization *rules, const struct cluster *cluster, uint32_t node);

/* Evict from the sources, which it sorts, for as long as the destinations have room. */
void utilization_move(struct pass *pass, const struct utilization *rules, index_vec *sources,
                      const index_vec *destinations);

#endif
