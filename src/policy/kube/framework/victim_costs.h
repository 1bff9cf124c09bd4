/* victim_costs.h - remember what preemption on a node would cost, for as long as that cannot change
 *
 * A preemption weighs a hundred nodes or more and changes one, so the next mostly weighs the same nodes
 * again. If only room matters, a node's cost follows from its pods, their budgets, the preemptor's priority,
 * and the amounts that the node lacks.  Preemptors that differ only in a resource that is not scarce
 * therefore share costs. */
#ifndef POLICY_KUBE_FRAMEWORK_VICTIM_COSTS_H
#define POLICY_KUBE_FRAMEWORK_VICTIM_COSTS_H

#include "policy/kube/framework/preemption.h"

/* A zeroed struct is ready. */
struct victim_costs {
    VEC(struct weighed_node) nodes;
};

/* Whether the filters of the current cycle's pod do nothing but compare amounts and read Node objects. */
bool victim_costs_apply(const struct framework *framework);

/* The node as a candidate for the current cycle's pod, or NULL if that is not known.  It lists no victims. */
const struct candidate *victim_costs_find(struct framework *framework, uint32_t node);

/* Remember a candidate that victim_costs_find has just missed.  Its cost must not depend on the time or on a
 * random draw. */
void victim_costs_add(struct framework *framework, const struct candidate *candidate);

void victim_costs_release(struct victim_costs *costs);

#endif
