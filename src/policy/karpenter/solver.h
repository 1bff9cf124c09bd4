/* solver.h - Karpenter's own scheduler, which decides what nodes some pods need
 *
 * The pods are taken largest first.  Each goes to the first existing node that takes it, or else to the new
 * node with the fewest pods, or else to another new node from the first pool that can launch one.  A new
 * node is not yet of one type: it keeps every offer that suits all its pods.  A pod that fits nowhere gives
 * up its preferences one by one.  Planning changes nothing in the cluster, so provisioning, consolidation and
 * `verify` share it. */
#ifndef POLICY_KARPENTER_SOLVER_H
#define POLICY_KARPENTER_SOLVER_H

#include "policy/karpenter/plan.h"

/* Place the plan's pods, which are reordered. */
void plan_solve(struct plan *plan);

/* Negative if pod `a` is planned before pod `b`. */
int planning_order(const struct cluster *cluster, uint32_t a, uint32_t b);

#endif
