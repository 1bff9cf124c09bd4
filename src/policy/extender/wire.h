/* wire.h - the cluster's pods and nodes as the API server would give them to an extender
 *
 * They hold what the trace keeps, which is what bears on scheduling: no annotations, environment or commands.
 * Each function returns a new reference. */
#ifndef POLICY_EXTENDER_WIRE_H
#define POLICY_EXTENDER_WIRE_H

#include <jansson.h>

#include "model/cluster.h"
#include "run/run.h"

/* Set the first two, and zero the rest. */
struct wire {
    const struct cluster *cluster;
    const struct run *run;
    struct map specs, nodes; /* trees that are made already */
};

void wire_release(struct wire *wire);

json_t *wire_pod(struct wire *wire, uint32_t pod);
json_t *wire_node(struct wire *wire, uint32_t node);

/* Made up, and the same in every run. */
struct brief wire_uid(const struct wire *wire, uint32_t pod);

/* Whether a container or init container has the resource among its requests or limits. */
bool wire_pod_requests(struct wire *wire, uint32_t pod, const char *resource);

#endif
