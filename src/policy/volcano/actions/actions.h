/* actions.h - what the actions share */
#ifndef POLICY_VOLCANO_ACTIONS_ACTIONS_H
#define POLICY_VOLCANO_ACTIONS_ACTIONS_H

#include "policy/volcano/equivalent_jobs.h"
#include "policy/volcano/statement.h"
#include "policy/volcano/subgroups.h"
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

enum placing_time {
    PLACE_NOW,           /* allocate the task to the best node that has room now */
    PLACE_NOW_OR_LATER,  /* if there is none, pipeline it to the best node that will have room */
    PLACE_AFTER_EVICTION /* choose alike, but always pipeline and nominate the task */
};

struct placing {
    uint32_t within; /* a HyperNode; the top for the whole cluster */
    uint32_t near;   /* the HyperNode that holds the task's peers, or NONE */
    enum placing_time when;
};

static inline struct placing anywhere(const struct session *session, enum placing_time when)
{
    return (struct placing){ session->network.tree->top, NONE, when };
}

/* Returns false if no node is found.  It then sets *reason, if it searched the whole cluster and `reason` is
 * not NULL. */
bool place_task(struct session *session, uint32_t task, struct placing placing, struct reason *reason);

/* The position of the highest score.  Ties are broken by a draw for `identity` and each of `ids`. */
size_t best_scored(const struct session *session, const uint32_t *ids, const double *scores, size_t count,
                   uint64_t identity);

/* Whether the task passes, on the node, the filters that no eviction can satisfy. */
bool may_evict_on(struct session *session, uint32_t task, uint32_t node);

/* Fill the session's `nodes` with the nodes where evictions might make room for the task.  They are in the
 * cluster's order.  With `best_first`, they are instead split into samples, and each sample is sorted by
 * score. */
void list_nodes_for_eviction(struct session *session, uint32_t task, bool best_first);

/* evicting.c: what the actions that evict share */

/* Evict the session's `victims` in order until the task fits on the node, and pipeline it there.  If that
 * fails, undo the evictions and return false.  For STEP_PREEMPT the task must also fit in its queue. */
bool evict_until_it_fits(struct session *session, uint32_t task, uint32_t node, enum step_kind kind);

typedef void eviction_attempt(struct session *session, struct job_info *job);

/* Run `attempt` in a statement of its own, which is committed only if the job is then pipelined. */
void evict_for_job(struct session *session, struct job_info *job, eviction_attempt *attempt);

/* Do that for every starving job, queue by queue.  For STEP_RECLAIM, skip the queues that are overused. */
void evict_for_starving_jobs(struct session *session, enum step_kind kind, eviction_attempt *attempt);

/* For each pending task while the job is starving, call `evict`, which makes room for the task if it can. */
void evict_for_each_task(struct session *session, struct job_info *job,
                         void (*evict)(struct session *session, uint32_t task));

/* allocate_subgroups.c */

/* Whether the job's tasks are placed subgroup by subgroup. */
bool is_placed_by_subgroups(const struct session *session, const struct job_info *job);

/* Take one turn of the allocate action, in the open statement.  If it takes no step, the job gets a reason.
 */
void allocate_subgroups(struct session *session, struct job_info *job);

/* bundles.c: the victims of the actions gangpreempt and gangreclaim */

/* Tasks of one job that are evicted together. */
struct bundle {
    const struct job_info *job;
    bool breaks_gang; /* the job falls below its minimum; otherwise these tasks are its surplus */
    double yield;     /* what the bundle frees of the need, for each unit of work that it disrupts */
    index_vec tasks;
};
typedef VEC(struct bundle) bundles;

/* The bundles in a HyperNode that may be evicted for `task`'s job, which lacks `need`, in the order in which
 * to evict them.  `kind` is STEP_PREEMPT or STEP_RECLAIM. */
bundles bundles_for(struct session *session, uint32_t task, const double *need, uint32_t hyper_node,
                    enum step_kind kind);
void bundles_release(bundles *list);

#endif
