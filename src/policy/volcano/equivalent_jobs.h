/* equivalent_jobs.h - a job that has failed speaks for the jobs that are just like it
 *
 * A backlog holds thousands of jobs of a few kinds, and Volcano tries every one in every session.  Where all
 * of a job's tasks are pending and alike, and no rule ties them to other pods, it does not matter which nodes
 * they try first: so a failure that left no step behind holds for its twins, until some step is committed or
 * kept. */
#ifndef POLICY_VOLCANO_EQUIVALENT_JOBS_H
#define POLICY_VOLCANO_EQUIVALENT_JOBS_H

#include "policy/volcano/session.h"

/* Equal for twins; 0 for a job that has none, as is every job on the reference path. */
uint64_t equivalent_jobs_key(const struct session *session, const struct job_info *job);

/* The twin that failed in the action in hand, or NULL. */
const struct job_info *equivalent_jobs_find_failure(const struct session *session,
                                                    const struct job_info *job);
void equivalent_jobs_note_failure(struct session *session, const struct job_info *job);

#endif
