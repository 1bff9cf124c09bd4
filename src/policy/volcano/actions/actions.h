/* actions.h - the actions of a session, and what they have in common */
#ifndef POLICY_VOLCANO_ACTIONS_ACTIONS_H
#define POLICY_VOLCANO_ACTIONS_ACTIONS_H

#include "policy/volcano/equivalent_jobs.h"
#include "policy/volcano/statement.h"
#include "policy/volcano/tiers.h"
#include "policy/volcano/wait_reasons.h"

/* turns.c: whose turn it is */

typedef bool job_test(const struct session *session, const struct job_info *job);

/* Line up in each queue the enqueued and valid jobs that have pending tasks and pass the test, and list in
 * the session's `turn_order`, in queue order, the queues that have any. */
void turns_begin(struct session *session, job_test *test);

/* Move the queue that now goes first to the head of `turn_order`, and return it; NULL if none is left. */
struct volcano_queue *turns_first_queue(struct session *session);
void turns_drop_first_queue(struct session *session);

/* Take the queue's first job out of its line; NULL if none is left. */
struct job_info *turns_take_job(struct session *session, struct volcano_queue *queue);
void turns_requeue_job(struct session *session, struct job_info *job);

enum task_choice { TASKS_WITH_REQUESTS, TASKS_BEST_EFFORT, TASKS_ALL };

/* The job's next such task that is pending and has no gate, or NONE.  It is at `next` in the job's `pending`,
 * and stays there until the caller moves on. */
uint32_t turns_peek_task(const struct session *session, struct job_info *job, enum task_choice choice);

/* placing.c: where a task goes */

/* Allocate the task to the best node that has room now, or else, if `may_pipeline`, pipeline it to the best
 * that will have.  False if there is none, with the cause in *reason. */
bool place_task(struct session *session, uint32_t task, bool may_pipeline, struct reason *reason);

/* List in the session's `nodes` those on which evictions might make room for the task: in the cluster's
 * order, or with `best_first`, a sample at a time by their scores. */
void list_nodes_for_eviction(struct session *session, uint32_t task, bool best_first);

/* Whether the task would fit the node's future idle room, were the session's `victims` from `first` on gone
 * too. */
bool fits_without_victims(const struct session *session, uint32_t task, uint32_t node, size_t first);

#endif
