/* room_refusals.h - tell, without a scheduling cycle, that a pod would be refused as before
 *
 * Most pods of a backlog are refused only for room, by every node that their node rules allow.  The message
 * of such a refusal follows from how many of those nodes lack each resource.  Its cause also depends on
 * whether the nodes have enough together.  The nodes are kept sorted by their spare amounts, so those figures
 * cost little.
 *
 * Pods that get the same answer form a class.  A need that no node lacks is rounded up to a power of two, so
 * pods that differ only in such needs share a few classes. */
#ifndef POLICY_KUBE_FRAMEWORK_ROOM_REFUSALS_H
#define POLICY_KUBE_FRAMEWORK_ROOM_REFUSALS_H

#include "policy/kube/framework/preemption.h"

struct room_refusal {
    /* While this stays the same, so does the message, and the pod preempts nothing.  0 if only a cycle can
     * tell. */
    uint64_t digest;
    struct reason reason; /* its cause is CAUSES if the pods have a lasting cause, which they keep */
};

/* The framework must outlive the result. */
struct room_refusals *room_refusals_create(struct framework *framework);
void room_refusals_destroy(struct room_refusals *refusals); /* accepts NULL */

/* Call this before the framework's cluster takes a change, as long as an earlier digest is still wanted. */
void room_refusals_observe(struct room_refusals *refusals, const struct change *change);

/* The class of the pod that decide(), framework_cause() and preempt() have just refused.  NONE if the refusal
 * had other grounds than room. */
uint32_t room_refusals_classify(struct room_refusals *refusals, const struct preemption *preemption);

/* What a cycle now would give a pod of the class.  The result is valid until the next call. */
const struct room_refusal *room_refusals_foresee(struct room_refusals *refusals, uint32_t class);

#endif
