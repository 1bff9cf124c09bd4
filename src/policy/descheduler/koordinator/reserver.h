/* reserver.h - where the policy's kube-scheduler would put a Reservation
 *
 * It keeps a view of its own in which each reservation is a pod, so that scores, spread and affinity count
 * them. */
#ifndef POLICY_DESCHEDULER_KOORDINATOR_RESERVER_H
#define POLICY_DESCHEDULER_KOORDINATOR_RESERVER_H

#include "policy/component/policy.h"
#include "policy/descheduler/pod_index.h"

struct reserver *reserver_create(const struct policy *policy, struct engine *engine, bool reference);
void reserver_destroy(struct reserver *reserver); /* accepts NULL */

void reserver_observe(struct reserver *reserver, const struct change *change);

/* Counts from 1 whatever could change an answer. */
uint64_t reserver_revision(const struct reserver *reserver);

/* Place a reservation for a copy of the pod, away from its own node, and return where; NONE if there is no
 * room. A pod has one reservation at most. */
uint32_t reserver_place(struct reserver *reserver, const struct pod_info *info);
void reserver_remove(struct reserver *reserver, const struct pod_info *info);

#endif
