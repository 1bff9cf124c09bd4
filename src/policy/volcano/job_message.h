/* job_message.h - the message that Volcano writes into the status of a waiting PodGroup */
#ifndef POLICY_VOLCANO_JOB_MESSAGE_H
#define POLICY_VOLCANO_JOB_MESSAGE_H

#include "policy/volcano/session.h"

/* Append the message, which is made from the job's task counts and its wait reason. */
void volcano_job_message(const struct session *session, const struct job_info *job, struct text *out);

#endif
