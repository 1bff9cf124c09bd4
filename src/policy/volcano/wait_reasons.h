/* wait_reasons.h - why each job and each pending task is waiting
 *
 * The first refusal that a job meets in a session is its wait reason.  While the job lacks its minimum, all
 * its tasks wait for that reason, even tasks that found a node.  Once the job has its minimum, each task
 * waits for its own reason.
 *
 * A reason holds until a later session finds a different one.  The message is written only when the reason
 * changes, so it shows the amounts from when the reason began. */
#ifndef POLICY_VOLCANO_WAIT_REASONS_H
#define POLICY_VOLCANO_WAIT_REASONS_H

#include "policy/volcano/session.h"

/* Record a refusal.  `position` is the refused task's index in the job's `pending`. */
void wait_reason_not_enqueued(struct session *session, struct job_info *job, const struct overrun *overrun);
void wait_reason_over_limit(struct session *session, struct job_info *job, size_t position,
                            const struct overrun *overrun);
void wait_reason_no_node(struct session *session, struct job_info *job, size_t position,
                         struct reason reason);
void wait_reason_no_hyper_node(struct session *session, struct job_info *job);
void wait_reason_plain(struct session *session, struct job_info *job, struct reason reason,
                       const char *message);

/* Give a job the wait reason of an equivalent job.  Returns false if the job already has a reason in this
 * session, if the equivalent job has none, or if a message is needed and none was written for the equivalent
 * job. */
bool wait_reason_copy(struct session *session, struct job_info *job, const struct job_info *equivalent);

/* Record that jobs with pipelined tasks wait for victims to stop.  Call this before the session's steps are
 * undone. */
void wait_reasons_note_pipelines(struct session *session);

/* Report a waiting job's reason to the engine, and apply the reason to the job's tasks from now on. */
void wait_reason_publish(struct session *session, struct job_info *job);

/* Record that a new job or task waits for the next session. */
void wait_reason_job_unseen(struct session *session, struct job_info *job);
void wait_reason_task_unseen(struct session *session, uint32_t task);

/* Charge all of a task's wait so far to its causes. */
void wait_reason_account(struct session *session, uint32_t task);

#endif
