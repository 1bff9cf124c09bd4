/* reading.h - what configures the autoscaler besides `kind: NodePools`: Cluster Autoscaler's own flags, node
 * groups and priorities, and what the trace shows
 *
 * Errors are reported through the decoder. */
#ifndef POLICY_CLUSTER_AUTOSCALER_READING_H
#define POLICY_CLUSTER_AUTOSCALER_READING_H

#include "policy/cluster_autoscaler/pools.h"

/* Append an item to a SPAN, by copying the SPAN in the arena. */
#define APPEND(arena, span, ...)                                                                             \
    do {                                                                                                     \
        __typeof__(__VA_ARGS__) item = __VA_ARGS__;                                                          \
        (span).at = arena_joined(arena, (span).at, (span).len++ * sizeof item, &item, sizeof item);          \
    } while (0)

static inline void *arena_joined(struct arena *arena, const void *items, size_t size, const void *more,
                                 size_t more_size)
{
    char *joined = arena_alloc(arena, size + more_size);
    if (size)
        memcpy(joined, items, size);
    if (more_size)
        memcpy(joined + size, more, more_size);
    return joined;
}

/* In flags.c.  The document is the autoscaler's Deployment or pod, or is of FLAGS_KIND. */
bool has_autoscaler_flags(struct value document);
void read_autoscaler_flags(const struct component_reading *reading, struct node_pools *pools,
                           struct value document);
/* Take the flags of the autoscaler that the input shows, if any.  The policy's own settings override them. */
void read_flags_of_trace(const struct component_reading *reading, struct node_pools *pools,
                         const struct trace *trace);

/* In node_groups.c.  The document is a Node with the annotations in decode/node_groups.h.  It adds a pool,
 * unless there is one of that name. */
bool is_node_group(struct value document);
void read_node_group(const struct component_reading *reading, struct node_pools *pools,
                     struct value document);
void read_node_groups_of_trace(const struct component_reading *reading, struct node_pools *pools,
                               const struct trace *trace);
/* `labels`, with those of a YAML map added. */
sym decode_template_labels(struct decoder *decoder, sym labels, struct value map);
/* If a node's annotations state its group's limits, make the plan scale within them. */
void read_group_limits(struct decoder *decoder, sym annotations, struct pool_plan *plan);

/* In priority_rules.c.  A pool that no rule matches has the lowest priority. */
void read_priority_rules(const struct component_reading *reading, struct node_pools *pools,
                         struct value document);
int32_t priority_of_pool(const struct catalog *catalog, const struct node_pools *pools, sym name);

/* In boot_times.c.  Measure autoscaler.bootDelay and autoscaler.notReadyTime on the nodes that a recorded
 * autoscaler added. */
void measure_boot_times(const struct trace *trace, struct settings *settings);

#endif
