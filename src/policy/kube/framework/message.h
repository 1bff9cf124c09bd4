/* message.h - the text that kube-scheduler writes into a refused pod's status
 *
 * refusal_message and refusal_digest describe the pod that the framework has just refused, and the preemption
 * that was then tried. */
#ifndef POLICY_KUBE_FRAMEWORK_MESSAGE_H
#define POLICY_KUBE_FRAMEWORK_MESSAGE_H

#include "policy/kube/framework/preemption.h"

void refusal_message(struct framework *framework, const struct preemption *preemption, struct text *out);

/* A hash that, for one pod, changes when the message changes.  A replay needs to know only whether the
 * message changed, and the hash is far cheaper than the text. */
uint64_t refusal_digest(const struct framework *framework, const struct preemption *preemption);

/* Whether podsim models every reason in a recorded message. */
bool message_is_modelled(const char *message);

#endif
