/* wire.h - build the JSON of the pods and nodes that are sent to an extender
 *
 * The objects hold only what the trace keeps, which is what affects scheduling.  They have no annotations,
 * environment or commands.  wire_pod and wire_node return a new reference. */
#ifndef POLICY_EXTENDER_WIRE_H
#define POLICY_EXTENDER_WIRE_H

#include <jansson.h>

#include "model/cluster.h"
#include "run/run.h"

/* Set the first two fields, and zero the rest. */
struct wire {
    const struct cluster *cluster;
    const struct run *run;
    struct map specs, nodes; /* caches of the JSON that has been built */
};

void wire_release(struct wire *wire);

json_t *wire_pod(struct wire *wire, uint32_t pod);
json_t *wire_node(struct wire *wire, uint32_t node);

/* The pod's UID, which podsim invents.  It is the same in every run. */
struct brief wire_uid(const struct wire *wire, uint32_t pod);

/* Whether a container or init container has the resource among its requests or limits. */
bool wire_pod_requests(struct wire *wire, uint32_t pod, const char *resource);

#endif
