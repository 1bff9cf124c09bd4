/* actions.h - what the actions share */
#ifndef POLICY_VOLCANO_ACTIONS_ACTIONS_H
#define POLICY_VOLCANO_ACTIONS_ACTIONS_H

#include "policy/volcano/equivalent_jobs.h"
#include "policy/volcano/statement.h"
#include "policy/volcano/tiers.h"
#include "policy/volcano/wait_reasons.h"

/* turns.c: the order in which queues, jobs and tasks are served */

typedef bool job_test(const struct session *session, const struct job_info *job);

/* Start an action.  Fill each queue's `action_jobs` with its jobs that are enqueued, are valid, have pending
 * tasks and pass `test`.  Fill the session's `turn_order` with the queues that have such jobs, in queue
 * order. */
void turns_begin(struct session *session, job_test *test);

/* Move the queue that now goes first to the head of `turn_order`, and return it; NULL if none is left. */
struct volcano_queue *turns_first_queue(struct session *session);
void turns_drop_first_queue(struct session *session);

/* Remove and return the queue's next job to serve, or NULL if none is left. turns_requeue_job puts a job back
 * for another turn. */
struct job_info *turns_take_job(struct session *session, struct volcano_queue *queue);
void turns_requeue_job(struct session *session, struct job_info *job);

enum task_choice { TASKS_WITH_REQUESTS, TASKS_BEST_EFFORT, TASKS_ALL };

/* The job's next task that matches `choice`, is pending and has no scheduling gate, or NONE.  The task is at
 * position `next` in the job's `pending`.  The same task is returned until the caller advances `next`. */
uint32_t turns_peek_task(const struct session *session, struct job_info *job, enum task_choice choice);

/* placing.c: choosing nodes */

/* Allocate the task to the best node that has room now.  If there is none and `may_pipeline` is true,
 * pipeline the task to the best node that will have room.  Returns false, and sets *reason, if no node is
 * found. */
bool place_task(struct session *session, uint32_t task, bool may_pipeline, struct reason *reason);

/* Fill the session's `nodes` with the nodes where evictions might make room for the task.  They are in the
 * cluster's order.  With `best_first`, they are instead split into samples, and each sample is sorted by
 * score. */
void list_nodes_for_eviction(struct session *session, uint32_t task, bool best_first);

/* Whether the task would fit in the node's future idle room if the session's `victims`, from index `first`
 * on, were gone too. */
bool fits_without_victims(const struct session *session, uint32_t task, uint32_t node, size_t first);

#endif
