/* drf.h - dominant shares, and the tree of shares that hierarchical drf keeps */
#ifndef POLICY_VOLCANO_PLUGINS_DRF_H
#define POLICY_VOLCANO_PLUGINS_DRF_H

#include "policy/volcano/session.h"

/* The largest fraction that `held` is of any resource of the cluster.  Pod slots count as a resource. */
double dominant_share(const struct session *session, const double *held);

/* The tree lives in the session's arena. */
struct drf_tree *drf_tree_create(struct session *session);

/* Negative if queue `a` should be served before `b`.  `added_task` is counted as if it had a node, and
 * `removed_task` as if it had none.  Either may be NONE. */
int drf_tree_order(struct drf_tree *tree, const struct volcano_queue *a, const struct volcano_queue *b,
                   uint32_t added_task, uint32_t removed_task);

#endif
