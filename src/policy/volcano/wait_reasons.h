/* wait_reasons.h - why each job and each pending task is waiting
 *
 * A job's first setback in a session is its verdict.  While it lacks its minimum, all its tasks wait for that
 * cause, even those that found a node; after that, each waits for its own.  A cause holds until a later
 * session finds another, and only then are words made for it, so its amounts are those with which it began.
 */
#ifndef POLICY_VOLCANO_WAIT_REASONS_H
#define POLICY_VOLCANO_WAIT_REASONS_H

#include "policy/volcano/session.h"

/* The setbacks.  `position` is that of a task in the job's `pending`. */
void wait_reason_not_enqueued(struct session *session, struct job_info *job, const struct overrun *overrun);
void wait_reason_over_limit(struct session *session, struct job_info *job, size_t position,
                            const struct overrun *overrun);
void wait_reason_no_node(struct session *session, struct job_info *job, size_t position,
                         struct reason reason);
void wait_reason_plain(struct session *session, struct job_info *job, struct reason reason,
                       const char *message);

/* Give a job the verdict of its twin.  False if that would take words which were not made. */
bool wait_reason_copy(struct session *session, struct job_info *job, const struct job_info *equivalent);

/* Before a session's steps are undone: jobs whose room is on its way wait for victims. */
void wait_reasons_note_pipelines(struct session *session);

/* Tell the engine of a waiting job's verdict, and let it hold for the job's tasks from now on. */
void wait_reason_publish(struct session *session, struct job_info *job);

/* Until a session sees them, a job and a task wait for that. */
void wait_reason_job_unseen(struct session *session, struct job_info *job);
void wait_reason_task_unseen(struct session *session, uint32_t task);

/* Give causes to all of a task's wait so far. */
void wait_reason_account(struct session *session, uint32_t task);

#endif
