/* turns.c - the order in which an action serves queues, jobs and tasks
 *
 * Volcano fills a heap of jobs for every action. podsim keeps each queue's list sorted from one session to
 * the next, and uses a heap only for the jobs that are requeued for another turn. */
#include "policy/volcano/actions/actions.h"

void turns_begin(struct session *session, job_test *test)
{
    session->turn_order.len = 0;
    EACH_QUEUE (queue, session) {
        queue->action_jobs.len = queue->requeued.len = queue->next = 0;
        sort_jobs(session, &queue->awaiting_nodes);
        EACH (id, queue->awaiting_nodes) {
            struct job_info *job = session->jobs[*id];
            job->next = 0;
            if (test(session, job) && ask_valid(session, job))
                vec_push(queue->action_jobs, *id);
        }
        if (queue->action_jobs.len)
            vec_push(session->turn_order, queue->id);
    }
    sort_queues(session, &session->turn_order);
}

static void swap(uint32_t *a, uint32_t *b)
{
    uint32_t kept = *a;
    *a = *b;
    *b = kept;
}

struct volcano_queue *turns_first_queue(struct session *session)
{
    index_vec *queues = &session->turn_order;
    for (size_t i = 1; i < queues->len; i++)
        if (order_queues(session, queues->at[i], queues->at[0]) < 0)
            swap(&queues->at[i], &queues->at[0]);
    return queues->len ? &session->queues[queues->at[0]] : NULL;
}

void turns_drop_first_queue(struct session *session)
{
    vec_swap_out(session->turn_order, 0);
}

void turns_requeue_job(struct session *session, struct job_info *job)
{
    index_vec *jobs = &job->queue->requeued;
    vec_push(*jobs, job->id);
    for (size_t i = jobs->len - 1; i > 0 && order_jobs(session, jobs->at[i], jobs->at[(i - 1) / 2]) < 0;
         i = (i - 1) / 2)
        swap(&jobs->at[i], &jobs->at[(i - 1) / 2]);
}

static uint32_t take_requeued(const struct session *session, index_vec *jobs)
{
    uint32_t first = jobs->at[0];
    vec_swap_out(*jobs, 0);
    for (size_t parent = 0, child = 1; child < jobs->len; parent = child, child = 2 * child + 1) {
        child += child + 1 < jobs->len && order_jobs(session, jobs->at[child + 1], jobs->at[child]) < 0;
        if (order_jobs(session, jobs->at[parent], jobs->at[child]) < 0)
            break;
        swap(&jobs->at[parent], &jobs->at[child]);
    }
    return first;
}

struct job_info *turns_take_job(struct session *session, struct volcano_queue *queue)
{
    bool has_fresh = queue->next < queue->action_jobs.len;
    if (queue->requeued.len &&
        (!has_fresh || order_jobs(session, queue->requeued.at[0], queue->action_jobs.at[queue->next]) < 0))
        return session->jobs[take_requeued(session, &queue->requeued)];
    return has_fresh ? session->jobs[queue->action_jobs.at[queue->next++]] : NULL;
}

uint32_t turns_peek_task(const struct session *session, struct job_info *job, enum task_choice choice)
{
    for (; job->next < job->pending.len; job->next++) {
        uint32_t task = job->pending.at[job->next];
        if (session->tasks.at[task].state == TASK_PENDING && !task_shape(session, task)->spec->gated &&
            (choice == TASKS_ALL || task_is_best_effort(session, task) == (choice == TASKS_BEST_EFFORT)))
            return task;
    }
    return NONE;
}
