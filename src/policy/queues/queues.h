/* queues.h - the queues that a run has, in the terms of the system under test
 *
 * They come from the policy's own manifests, else the trace, else a default, with `queues.` settings on top.
 * Those of another system are translated.  The mapping and every guess go into the policy's notes. */
#ifndef POLICY_QUEUES_QUEUES_H
#define POLICY_QUEUES_QUEUES_H

#include "policy/component/component.h"

enum queue_dialect {
    DIALECT_VOLCANO, /* Queues, among them `default` */
    DIALECT_KUEUE,   /* ClusterQueues and ResourceFlavors; LocalQueues are resolved already */
};

struct queue_object {
    const char *kind;
    sym name;
    sym body;        /* JSON with the object's `spec`, as its user wrote it: its fields are not checked */
    sym annotations; /* JSON, or empty */
};

struct resolved_queues {
    SPAN(struct queue_object) objects; /* by kind and then name */
    const sym *queue_of;               /* by gang: the name of one of the Queues or ClusterQueues */
};

/* For a part's `prepare`.  The design lives in the catalog's arena; failure is the decoder's. */
struct resolved_queues resolve_queues(const struct component_reading *reading, struct trace *trace,
                                      enum queue_dialect dialect);

/* Reads the queue manifests in a policy. */
extern const struct component_type queues_component;

#endif
