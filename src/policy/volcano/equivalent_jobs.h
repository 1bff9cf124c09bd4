/* equivalent_jobs.h - skip a job when an identical job has already failed to fit in this action
 *
 * A backlog can hold thousands of jobs of a few kinds, and Volcano tries every job in every session.  Suppose
 * that all of a job's tasks are pending and identical, and that no rule ties them to other pods.  Then the
 * order in which they try the nodes cannot change the result.  If such a job fails and leaves no step behind,
 * every equivalent job would fail too.  That stays true until some step is committed or kept. */
#ifndef POLICY_VOLCANO_EQUIVALENT_JOBS_H
#define POLICY_VOLCANO_EQUIVALENT_JOBS_H

#include "policy/volcano/session.h"

/* A key that is the same for equivalent jobs. 0 means that the job must always be tried, as every job is
 * under --reference. */
uint64_t equivalent_jobs_key(const struct session *session, const struct job_info *job);

/* An equivalent job that has failed in the current action, or NULL. */
const struct job_info *equivalent_jobs_find_failure(const struct session *session,
                                                    const struct job_info *job);
void equivalent_jobs_note_failure(struct session *session, const struct job_info *job);

#endif
