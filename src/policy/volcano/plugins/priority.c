/* priority.c - higher priorities go first, and may preempt lower priorities
 *
 * Different jobs are compared by the jobs' priorities.  Tasks of one job are compared by their own
 * priorities. */
#include "policy/volcano/session.h"

static int job_order(const struct volcano_call *call, const struct job_info *a, const struct job_info *b)
{
    (void)call;
    return COMPARE(b->priority, a->priority);
}

static int task_order(const struct volcano_call *call, uint32_t a, uint32_t b)
{
    return COMPARE(call->session->tasks.at[b].priority, call->session->tasks.at[a].priority);
}

static int subgroup_order(const struct volcano_call *call, const struct subgroup *a, const struct subgroup *b)
{
    (void)call;
    return COMPARE(b->priority, a->priority);
}

static bool starving(const struct volcano_call *call, const struct job_info *job)
{
    (void)call;
    return count_ready(&job->counts) + job->counts.in[TASK_PIPELINED] < count_all(&job->counts);
}

static void preemptable(const struct volcano_call *call, uint32_t task, const index_vec *candidates,
                        index_vec *victims)
{
    const struct job_info *job = job_of(call->session, task);
    EACH (candidate, *candidates) {
        const struct job_info *other = job_of(call->session, *candidate);
        if ((other == job ? task_order(call, task, *candidate) : job_order(call, job, other)) < 0)
            vec_push(*victims, *candidate);
    }
}

const struct volcano_plugin volcano_priority = {
    .name = "priority",
    .job_order = job_order,
    .task_order = task_order,
    .subgroup_order = subgroup_order,
    .starving = starving,
    .preemptable = preemptable,
    .gang_preemptable = preemptable,
    .gang_reclaimable = every_candidate,
    .checks_victims_separately = true,
};
