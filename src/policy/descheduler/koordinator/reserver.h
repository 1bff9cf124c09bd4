/* reserver.h - where the policy's kube-scheduler would put a Reservation
 *
 * The reserver has its own view of the cluster, in which each Reservation is a pod.  So scores, topology
 * spread and affinity take Reservations into account. */
#ifndef POLICY_DESCHEDULER_KOORDINATOR_RESERVER_H
#define POLICY_DESCHEDULER_KOORDINATOR_RESERVER_H

#include "policy/component/policy.h"
#include "policy/descheduler/pod_index.h"

struct reserver *reserver_create(const struct policy *policy, struct engine *engine, bool reference);
void reserver_destroy(struct reserver *reserver); /* accepts NULL */

void reserver_observe(struct reserver *reserver, const struct change *change);

/* A counter that starts at 1, and rises with every change to the cluster. */
uint64_t reserver_revision(const struct reserver *reserver);

/* Place a Reservation for a copy of the pod, on a node other than the pod's own.  Return the node, or NONE if
 * no node fits.  A pod has at most one Reservation. */
uint32_t reserver_place(struct reserver *reserver, const struct pod_info *info);
void reserver_remove(struct reserver *reserver, const struct pod_info *info);

#endif
