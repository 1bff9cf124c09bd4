/* queues.h - the queues of a run, as objects of the system that the policy uses: Volcano or Kueue
 *
 * A queue is defined by the policy's own manifest if there is one, otherwise by the trace, and otherwise by a
 * default.  The `queues.` settings are applied on top.  Queues of the other system are translated.  Every
 * translation and every guess is added to the policy's notes. */
#ifndef POLICY_QUEUES_QUEUES_H
#define POLICY_QUEUES_QUEUES_H

#include "policy/component/component.h"

enum queue_dialect {
    DIALECT_VOLCANO, /* Queues, among them `default` */
    DIALECT_KUEUE,   /* ClusterQueues, Cohorts, LocalQueues, ResourceFlavors and Topologies */
};

struct queue_object {
    const char *kind;
    sym name;
    sym body;        /* JSON with the object's `spec`, whose fields have not been checked */
    sym annotations; /* JSON, or empty */
    sym namespace;
    bool is_of_policy; /* and not of the input */
    bool is_assumed;   /* no manifest defines it */
};

struct resolved_queues {
    SPAN(struct queue_object) objects; /* by kind and then name */
    const sym *queue_of;               /* by gang: the name of one of the Queues or ClusterQueues */
};

/* Call this from a component's `prepare`.  The result lives in the catalog's arena.  Errors are reported
 * through the decoder. */
struct resolved_queues resolve_queues(const struct component_reading *reading, struct trace *trace,
                                      enum queue_dialect dialect);

/* Reads the queue manifests in a policy. */
extern const struct component_type queues_component;

#endif
