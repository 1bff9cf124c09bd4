/* hook_types.h - the interface through which Volcano and the descheduler call a loaded plugin */
#ifndef POLICY_PLUGIN_HOST_HOOK_TYPES_H
#define POLICY_PLUGIN_HOST_HOOK_TYPES_H

#include "model/cluster.h"
#include "run/run.h"

enum { NODE_SCORE_LIMIT = 1000 }; /* a node score may range from minus this to plus this */

struct job_facts {
    const char *namespace, *name, *queue;
    int32_t priority;
    usec created;
    int32_t size, minimum, placed;
};

struct queue_facts {
    const char *name;
    int32_t priority, weight;
    double share; /* the queue's dominant resource share */
};

struct plugin_hooks {
    const char *name;

    /* `start` and `stop` are called once in each run.  `args` is JSON, or empty. */
    void *(*start)(const struct plugin_hooks *self, const char *args, struct cluster *view, struct run *run);
    void (*stop)(void *state);

    /* Each hook is NULL if the plugin lacks it.  An order is negative if `a` goes first, and 0 if the plugin
     * has no preference. */
    int (*job_order)(void *state, const struct job_facts *a, const struct job_facts *b);
    int (*queue_order)(void *state, const struct queue_facts *a, const struct queue_facts *b);
    double (*node_score)(void *state, uint32_t pod, uint32_t node); /* may depend on anything */
    void (*deschedule)(void *state, bool (*evict)(void *context, uint32_t pod), void *context);
};

#endif
