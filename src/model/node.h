/* node.h - whether a node meets a pod's selector, affinity and tolerations */
#ifndef MODEL_NODE_H
#define MODEL_NODE_H

#include "model/object.h"

bool node_term_matches(const struct node_term *term, const struct object *node);
bool node_selector_matches(const struct node_selector *selector, const struct object *node);

/* The pod's nodeSelector and required node affinity. */
bool node_rules_select(const struct node_rules *rules, const struct object *node);

bool node_rules_tolerate(const struct node_rules *rules, const struct taint *taint);

/* No NoSchedule or NoExecute taint is left untolerated. */
bool node_rules_tolerate_node(const struct node_rules *rules, const struct object *node);

/* How long the node's NoExecute taints let the pod stay; NEVER if for good. */
usec node_rules_toleration_time(const struct node_rules *rules, const struct object *node);

bool node_taints_equal(const struct object *a, const struct object *b);

/* A version of the node with spec.unschedulable, and the taint of that key, set or cleared.  It keeps the
 * original's body. */
const struct object *node_with_cordon(struct arena *arena, const struct object *node, sym key, bool cordoned);

#endif
