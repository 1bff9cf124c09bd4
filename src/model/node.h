/* node.h - whether a node meets a pod's selector, affinity and tolerations */
#ifndef MODEL_NODE_H
#define MODEL_NODE_H

#include "model/object.h"

bool node_term_matches(const struct node_term *term, const struct object *node);
bool node_selector_matches(const struct node_selector *selector, const struct object *node);

/* Whether the node matches the pod's nodeSelector and required node affinity. */
bool node_rules_select(const struct node_rules *rules, const struct object *node);

bool node_rules_tolerate(const struct node_rules *rules, const struct taint *taint);

/* Whether the pod has the toleration that ExtendedResourceToleration adds for the resource of this name. */
bool node_rules_tolerate_resource(const struct node_rules *rules, sym resource);

/* Whether the pod tolerates all of the node's NoSchedule and NoExecute taints. */
bool node_rules_tolerate_node(const struct node_rules *rules, const struct object *node);

/* How long the pod may stay on the node, given its NoExecute taints.  NEVER if there is no limit. */
usec node_rules_toleration_time(const struct node_rules *rules, const struct object *node);

/* Whether the node has a taint with this key, whatever its effect.  A NULL node has none. */
bool node_has_taint(const struct object *node, sym key);

bool node_taints_equal(const struct object *a, const struct object *b);

/* Return a copy of the node that is cordoned or uncordoned: both spec.unschedulable and the taint `key` are
 * set or cleared.  The copy's JSON `body` is still that of the original. */
const struct object *node_with_cordon(struct arena *arena, const struct object *node, sym key, bool cordoned);

#endif
