/* sandbox.h - the autoscaler's copy of the cluster, in which it tries nodes and moves and then undoes them
 *
 * As upstream, it asks the default scheduler's filters, and takes the first node that passes. */
#ifndef POLICY_CLUSTER_AUTOSCALER_SANDBOX_H
#define POLICY_CLUSTER_AUTOSCALER_SANDBOX_H

#include "policy/kube/framework/decider.h"

struct sandbox {
    struct cluster *cluster; /* apply real changes to it only while `undo` is empty */
    struct decider *decider;
    VEC(struct change) undo;
    uint32_t next_ghost; /* the id for a pod that exists only here */
};

void sandbox_init(struct sandbox *sandbox, const struct trace *trace, const struct kube_config *config,
                  bool reference);
void sandbox_release(struct sandbox *sandbox);

void sandbox_add_node(struct sandbox *sandbox, const struct object *node);
void sandbox_remove_node(struct sandbox *sandbox, uint32_t node);
void sandbox_add_ghost(struct sandbox *sandbox, const struct shape *shape, uint32_t node);

/* Put the pod on the first of `nodes` that takes it, from position `from` on, and return that position.  NONE
 * if none does; the pod is then on no node. */
uint32_t sandbox_place(struct sandbox *sandbox, uint32_t pod, const index_vec *nodes, size_t from);

/* Back to when `undo` had this length. */
void sandbox_undo_to(struct sandbox *sandbox, size_t mark);

#endif
