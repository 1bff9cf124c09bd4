/* gang.c - bind a job's tasks only when its minimum have nodes, and never evict it below that minimum */
#include "policy/volcano/session.h"

typedef int32_t task_count(const struct task_counts *counts);

static int32_t count_valid(const struct task_counts *counts)
{
    return count_ready(counts) + counts->in[TASK_PIPELINED] + counts->in[TASK_PENDING];
}

static int32_t count_promised(const struct task_counts *counts)
{
    return count_placed(counts) + counts->in[TASK_PIPELINED];
}

/* For validity, a subgroup only has to exist. */
static bool has_enough_subgroups(const struct job_info *job, const struct subgroup_policy *policy,
                                 task_count *count)
{
    int32_t found = 0;
    EACH (subgroup, job->subgroups)
        found += subgroup->policy == policy &&
                 (count == count_valid || count(&subgroup->counts) >= subgroup->minimum);
    return found >= policy->minimum;
}

static bool reaches_minimums(const struct job_info *job, task_count *count)
{
    if (count(&job->counts) < job->minimum)
        return false;
    for (uint32_t role = 0; job->checks_role_minimums && role < job->role_count; role++)
        if (count(&job->roles[role].counts) < job->roles[role].minimum)
            return false;
    EACH (policy, job->gang->volcano.subgroups)
        if (policy->minimum && !has_enough_subgroups(job, policy, count))
            return false;
    return true;
}

static bool valid(const struct volcano_call *call, const struct job_info *job)
{
    (void)call;
    return reaches_minimums(job, count_valid);
}

static bool ready(const struct volcano_call *call, const struct job_info *job)
{
    (void)call;
    return reaches_minimums(job, count_placed);
}

static enum vote pipelined(const struct volcano_call *call, const struct job_info *job)
{
    (void)call;
    return reaches_minimums(job, count_promised) ? VOTE_PERMIT : VOTE_REJECT;
}

static bool starving(const struct volcano_call *call, const struct job_info *job)
{
    (void)call;
    return count_ready(&job->counts) + job->counts.in[TASK_PIPELINED] < job->minimum;
}

static int job_order(const struct volcano_call *call, const struct job_info *a, const struct job_info *b)
{
    (void)call;
    return COMPARE(job_has_minimum(a), job_has_minimum(b));
}

static bool subgroup_ready(const struct subgroup *subgroup)
{
    return count_placed(&subgroup->counts) >= subgroup->minimum;
}

static bool subgroup_pipelined(const struct subgroup *subgroup)
{
    return count_promised(&subgroup->counts) >= subgroup->minimum;
}

static int subgroup_order(const struct volcano_call *call, const struct subgroup *a, const struct subgroup *b)
{
    (void)call;
    return COMPARE(subgroup_ready(a), subgroup_ready(b));
}

static void surplus(const struct volcano_call *call, uint32_t task, const index_vec *candidates,
                    index_vec *victims)
{
    (void)task;
    EACH (candidate, *candidates) {
        const struct job_info *job = job_of(call->session, *candidate);
        int32_t left = count_ready(&job->counts);
        EACH (victim, *victims)
            left -= job_of(call->session, *victim) == job;
        if (left > job->minimum)
            vec_push(*victims, *candidate);
    }
}

const struct volcano_plugin volcano_gang = {
    .name = "gang",
    .job_order = job_order,
    .valid = valid,
    .ready = ready,
    .starving = starving,
    .pipelined = pipelined,
    .preemptable = surplus,
    .reclaimable = surplus,
    .gang_preemptable = every_candidate,
    .gang_reclaimable = every_candidate,
    .subgroup_order = subgroup_order,
    .subgroup_ready = subgroup_ready,
    .subgroup_pipelined = subgroup_pipelined,
};
