/* queue_tree.h - Volcano's Queues, decoded and checked
 *
 * Everything here is immutable, and lives in the catalog's arena. */
#ifndef POLICY_VOLCANO_QUEUE_TREE_H
#define POLICY_VOLCANO_QUEUE_TREE_H

#include "policy/queues/queues.h"

/* One level of the tree that hierarchical drf shares by, which annotations give. */
struct drf_level {
    sym name;
    double weight;
};

struct queue_spec {
    sym name;
    uint32_t parent; /* NONE for the root */
    bool is_leaf, reclaimable;
    int32_t weight, priority;
    amounts capability, deserved, guarantee; /* only what is stated */
    SPAN(struct drf_level) drf_path;         /* from below the root */
};

struct queue_tree {
    SPAN(struct queue_spec) queues; /* `root` is always among them */
    uint32_t root;
    SPAN(uint32_t) downwards; /* every parent before its children */
    const uint32_t *queue_of; /* by gang */
};

/* With `nested`, the tree is going to be scheduled by.  A bad tree is the decoder's failure. */
struct queue_tree queue_tree_for(const struct component_reading *reading, struct trace *trace, bool nested);

/* Volcano keeps CPU and memory apart from all other ("scalar") resources, and has other rules for them. */
static inline bool is_cpu_or_memory(uint32_t resource)
{
    return resource == RESOURCE_CPU || resource == RESOURCE_MEMORY;
}

/* The most that the queue may hold, by its own capability: INFINITY where that sets no limit. */
double queue_capability(const struct queue_spec *queue, uint32_t resource);

#endif
