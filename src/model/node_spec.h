/* node_spec.h - a node's taints and resources, and the rules by which pods choose nodes */
#ifndef MODEL_NODE_SPEC_H
#define MODEL_NODE_SPEC_H

#include "model/labels.h"
#include "model/quantity.h"

#define HOSTNAME_LABEL "kubernetes.io/hostname"
#define ZONE_LABEL "topology.kubernetes.io/zone"
#define CORDON_TAINT "node.kubernetes.io/unschedulable"
#define NOT_READY_TAINT "node.kubernetes.io/not-ready"
#define UNREACHABLE_TAINT "node.kubernetes.io/unreachable"
#define OUT_OF_SERVICE_TAINT "node.kubernetes.io/out-of-service"
#define POD_NAME_LABEL "statefulset.kubernetes.io/pod-name"

/* decode_effect lists the effects' names in this order. */
enum taint_effect { EFFECT_ANY, EFFECT_NO_SCHEDULE, EFFECT_PREFER_NO_SCHEDULE, EFFECT_NO_EXECUTE };

struct taint {
    sym key, value;
    enum taint_effect effect;
};

struct toleration {
    sym key, value; /* an empty key matches every taint */
    bool any_value;
    enum taint_effect effect;
    usec toleration_time; /* tolerationSeconds, for a NoExecute taint; NEVER for no limit */
};

struct image {
    sym name;
    int64_t bytes;
};

/* What a pod may need of a node's status.declaredFeatures.  The Node's decoder lists their names in this
 * order. */
enum node_feature { NODE_FEATURE_RESTART_ALL_CONTAINERS, NODE_FEATURE_USER_NAMESPACES_HOST_NETWORK };

struct node_spec {
    bool unschedulable;
    uint8_t features; /* a bit for each node_feature */
    SPAN(struct taint) taints;
    amounts allocatable;
    SPAN(struct image) images;
    sym csi_node; /* for a copy of a node: the node whose CSINode and ResourceSlices it has; or empty */
};

/* One term of a node selector: its matchExpressions, and its matchFields on the node's name. */
struct node_term {
    struct selector labels, name;
};

/* A node matches the selector if it matches at least one term. */
struct node_selector {
    bool present; /* if false, every node matches */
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

/* A pod's nodeSelector, node affinity and tolerations.  They are interned, so pods of different workloads
 * share one copy. */
struct node_rules {
    uint32_t id;
    struct selector selector;
    struct node_affinity affinity;
    SPAN(struct toleration) tolerations;
};

#endif
