/* node_spec.h - a node's taints and resources, and the rules by which pods choose nodes */
#ifndef MODEL_NODE_SPEC_H
#define MODEL_NODE_SPEC_H

#include "model/labels.h"
#include "model/quantity.h"

#define HOSTNAME_LABEL "kubernetes.io/hostname"
#define ZONE_LABEL "topology.kubernetes.io/zone"
#define CORDON_TAINT "node.kubernetes.io/unschedulable"
#define POD_NAME_LABEL "statefulset.kubernetes.io/pod-name"

enum taint_effect { EFFECT_ANY, EFFECT_NO_SCHEDULE, EFFECT_PREFER_NO_SCHEDULE, EFFECT_NO_EXECUTE };

struct taint {
    sym key, value;
    enum taint_effect effect;
};

struct toleration {
    sym key, value; /* an empty key stands for every key */
    bool any_value;
    enum taint_effect effect;
    usec toleration_time; /* under a NoExecute taint; NEVER for no limit */
};

struct image {
    sym name;
    int64_t bytes;
};

struct node_spec {
    bool unschedulable;
    SPAN(struct taint) taints;
    amounts allocatable;
    SPAN(struct image) images;
};

/* One term of a node selector: requirements on labels, and on the name. */
struct node_term {
    struct selector labels, name;
};

/* Some term must match. */
struct node_selector {
    bool present; /* if not, every node matches */
    const struct node_term *at;
    size_t len;
};

struct node_preference {
    int32_t weight;
    struct node_term term;
};

struct node_affinity {
    struct node_selector required;
    SPAN(struct node_preference) preferred;
};

/* All that a pod asks of the node object itself.  Interned, so that pods of many owners share one. */
struct node_rules {
    uint32_t id;
    struct selector selector;
    struct node_affinity affinity;
    SPAN(struct toleration) tolerations;
};

#endif
