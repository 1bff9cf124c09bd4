/* drf.h - dominant shares, and the tree of them that hierarchical drf keeps */
#ifndef POLICY_VOLCANO_PLUGINS_DRF_H
#define POLICY_VOLCANO_PLUGINS_DRF_H

#include "policy/volcano/session.h"

/* The largest fraction of any of the cluster's resources, pods among them. */
double dominant_share(const struct session *session, const double *held);

/* It lives in the session's arena. */
struct drf_tree *drf_tree_create(struct session *session);

/* Negative if `a` is further from its due than `b`.  A `gainer` is counted as if it had a node, and a `loser`
 * as if it had none; both may be NONE. */
int drf_tree_order(struct drf_tree *tree, const struct volcano_queue *a, const struct volcano_queue *b,
                   uint32_t added_task, uint32_t removed_task);

#endif
