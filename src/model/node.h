/* node.h - what a node offers, and the rules by which pods pick nodes
 *
 * Everything here is immutable once decoded. */
#ifndef MODEL_NODE_H
#define MODEL_NODE_H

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
    usec patience; /* under a NoExecute taint; NEVER for no limit */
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

struct object;

bool node_term_matches(const struct node_term *term, const struct object *node);
bool node_selector_matches(const struct node_selector *selector, const struct object *node);

/* The pod's nodeSelector and required node affinity. */
bool node_rules_select(const struct node_rules *rules, const struct object *node);

bool node_rules_tolerate(const struct node_rules *rules, const struct taint *taint);

/* No NoSchedule or NoExecute taint is left untolerated. */
bool node_rules_tolerate_node(const struct node_rules *rules, const struct object *node);

/* How long the node's NoExecute taints let the pod stay; NEVER if for good. */
usec node_rules_patience(const struct node_rules *rules, const struct object *node);

bool node_taints_equal(const struct object *a, const struct object *b);

/* A version of the node with spec.unschedulable, and the taint of that key, set or cleared.  It keeps the
 * original's body. */
const struct object *node_with_cordon(struct arena *arena, const struct object *node, sym key, bool cordoned);

#endif
