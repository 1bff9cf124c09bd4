/* blockers.h - what is really in the way of a job that a limit refuses
 *
 * An enqueued job counts against the limits on enqueueing even while it cannot start.  Such a stalled job can
 * keep another job out of an idle cluster. */
#ifndef POLICY_VOLCANO_BLOCKERS_H
#define POLICY_VOLCANO_BLOCKERS_H

#include "policy/volcano/session.h"

/* The first of `needs` that exceeds every node.  Its value is 0 if none does. */
struct amount oversized_need(struct session *session, amounts needs);

/* The same, for the members that the job cannot start without. */
struct amount oversized_member(struct session *session, struct job_info *job);

/* If the job could be enqueued and would find room but for stalled jobs, return the largest of those;
 * otherwise NULL.  That room then counts as taken for the rest of the session, so ask about the jobs in their
 * order. */
const struct job_info *stalled_blocker(struct session *session, const struct job_info *job,
                                       const struct overrun *overrun);

#endif
