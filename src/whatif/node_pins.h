/* node_pins.h - what stands in the way of removing each node at the start of a trace */
#ifndef WHATIF_NODE_PINS_H
#define WHATIF_NODE_PINS_H

#include "model/trace.h"

#define AUTOSCALER_PREFIX "cluster-autoscaler.kubernetes.io/"

/* Annotations and pod specs are kept as compact JSON. */
#define JSON_SAYS(json, key, value) strstr(json, "\"" key "\":\"" value "\"")

enum pin_reason {
    PIN_NODE_ANNOTATION,
    PIN_POD_ANNOTATION,
    PIN_BUDGET,
    PIN_NO_CONTROLLER,
    PIN_NODE_NAME, /* its template has spec.nodeName */
    PIN_LOCAL_STORAGE,
};

struct node_pin {
    uint32_t node;
    enum pin_reason reason;
    uint32_t task;               /* NONE for PIN_NODE_ANNOTATION */
    const char *annotation;      /* its key, or NULL */
    const struct object *budget; /* or NULL */
};

typedef VEC(struct node_pin) pin_list;

/* At most one for each node's own annotations, and one for each pod.  The caller releases the list. */
pin_list node_pins_find(const struct trace *trace);

bool node_is_of_karpenter(const struct catalog *catalog, const struct object *node);

/* By node: its annotations as JSON.  The caller frees the array. */
sym *last_node_annotations(const struct trace *trace);

/* Whether every local volume of the pod is in memory, or is listed by safe-to-evict-local-volumes. */
bool pod_waives_local_storage(const struct catalog *catalog, const struct shape *shape,
                              const char *annotations);

#endif
