/* messages.h - the texts that Volcano writes into the status of a pod or a PodGroup that waits */
#ifndef POLICY_VOLCANO_MESSAGES_H
#define POLICY_VOLCANO_MESSAGES_H

#include "policy/kube/framework/framework.h"

struct session;
struct job_info;

/* Of a pod that fits on no node.  The decider is one of the profiles in profiles.h. */
void volcano_word_refusal(struct framework *framework, uint32_t pod, struct text *out);

/* Of a job, from its tasks and its verdict. */
void volcano_word_job(const struct session *session, const struct job_info *job, struct text *out);

#endif
