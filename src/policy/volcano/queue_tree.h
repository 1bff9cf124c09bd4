/* queue_tree.h - Volcano's Queues, decoded and checked
 *
 * Everything here is immutable, and lives in the catalog's arena. */
#ifndef POLICY_VOLCANO_QUEUE_TREE_H
#define POLICY_VOLCANO_QUEUE_TREE_H

#include "policy/queues/queues.h"

/* One level of the tree that hierarchical drf uses.  A Queue's volcano.sh/hierarchy annotations give its
 * levels. */
struct drf_level {
    sym name;
    double weight;
};

/* From `time` on, the Queue's status.state is Open, or is not. */
struct queue_state {
    usec time;
    bool closed;
};

struct queue_spec {
    sym name;
    uint32_t parent; /* NONE for the root */
    bool is_leaf, reclaimable;
    int32_t weight, priority;
    amounts capability, deserved, guarantee; /* only the resources that the Queue lists */
    SPAN(struct drf_level) drf_path;         /* from the top down, without the root */
    SPAN(struct queue_state) states;         /* only the changes, in order; at first the queue is open */
};

struct queue_tree {
    SPAN(struct queue_spec) queues; /* `root` is always among them */
    uint32_t root;
    SPAN(uint32_t) downwards; /* queue indices, with every parent before its children */
    const uint32_t *queue_of; /* by gang: the index of its queue */
};

/* Build the tree of the run's queues.  `nested` says that Volcano will schedule by the hierarchy, which makes
 * the checks stricter.  An invalid tree is an error, reported through the decoder. */
struct queue_tree queue_tree_for(const struct component_reading *reading, struct trace *trace, bool nested);

/* Volcano keeps CPU and memory apart from all other ("scalar") resources, and has other rules for them. */
static inline bool is_cpu_or_memory(uint32_t resource)
{
    return resource == RESOURCE_CPU || resource == RESOURCE_MEMORY;
}

/* The queue's own capability for the resource, or INFINITY if it sets no limit. */
double queue_capability(const struct queue_spec *queue, uint32_t resource);

bool queue_is_closed(const struct queue_spec *queue, usec time);

/* The first time after `time` at which the queue opens or closes, or NEVER. */
usec queue_next_change(const struct queue_spec *queue, usec time);

#endif
