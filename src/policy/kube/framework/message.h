/* message.h - the text that kube-scheduler writes into a refused pod's status
 *
 * Both are about the pod that the decider has just refused, and the preemption that was then tried. */
#ifndef POLICY_KUBE_FRAMEWORK_MESSAGE_H
#define POLICY_KUBE_FRAMEWORK_MESSAGE_H

#include "policy/kube/framework/preemption.h"

void refusal_message(struct framework *framework, const struct preemption *preemption, struct text *out);

/* For one pod, equal when the messages are, and far cheaper: a replay needs to know only whether it changed.
 */
uint64_t refusal_digest(const struct framework *framework, const struct preemption *preemption);

/* Whether a recorded message gives only reasons that the model can give.  It needs no decider. */
bool message_is_modelled(const char *message);

#endif
