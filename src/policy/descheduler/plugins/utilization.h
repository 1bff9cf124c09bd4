/* utilization.h - the thresholds and the eviction loop that LowNodeUtilization and HighNodeUtilization share
 *
 * Usage means the sum of pods' requests.  Free resources are added up over all destination nodes, so no pod
 * is checked against the free resources of a single node. */
#ifndef POLICY_DESCHEDULER_PLUGINS_UTILIZATION_H
#define POLICY_DESCHEDULER_PLUGINS_UTILIZATION_H

#include "policy/descheduler/pass.h"

enum { MOST_THRESHOLDS = 16 };

/* CPU, memory and pods are always tracked.  A resource classifies nodes only if `thresholds` names it. */
struct threshold {
    uint32_t resource;
    bool named;
    double low, high; /* percentages; a destination node is filled up to `high` */
};

struct utilization {
    struct threshold thresholds[MOST_THRESHOLDS];
    size_t threshold_count;
    int32_t fewest_nodes; /* numberOfNodes: nothing is evicted unless more nodes are underutilized */
    struct choice_lists namespaces;
    int32_t most_per_node; /* or UNLIMITED */
    bool empties;          /* keep evicting from a node below `high`, until the destinations are full */
    bool only_named;       /* only pods that request a named resource are evicted */
};

#define UTILIZATION_FIELDS                                                                                   \
    MAP("thresholds"), INTEGER("numberOfNodes"), OBJECT("evictableNamespaces", choice_list_fields)

/* Read UTILIZATION_FIELDS.  Every `high` is set to 100. */
struct utilization utilization_read(const struct args_reading *reading, struct value args);

/* Read one percentage from a map of thresholds. */
double utilization_read_percent(const struct args_reading *reading, const char *field, struct child entry);

double utilization_percent(const struct cluster *cluster, uint32_t resource, uint32_t node);

/* Whether every named resource is at or below its low threshold. */
bool utilization_is_low(const struct utilization *rules, const struct cluster *cluster, uint32_t node);

/* Whether enough nodes are underutilized for the plugin to act.  If not, say so with pass_explain. */
bool utilization_has_enough_low(struct pass *pass, const struct utilization *rules, size_t low);

/* Sort `sources`, and evict pods from them for as long as the destinations have room. */
void utilization_move(struct pass *pass, const struct utilization *rules, index_vec *sources,
                      const index_vec *destinations);

#endif
