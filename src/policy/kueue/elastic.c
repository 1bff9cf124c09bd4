/* elastic.c - elastic Jobs, which keep running while their parallelism changes
 *
 * A scale-down frees quota at once.  A scale-up waits as a job of its own, for the added pods and in the same
 * flavors, and those pods stay gated until it is admitted. */
#include "engine/actions.h"
#include "policy/kueue/controller.h"

bool job_is_elastic(const struct kueue *kueue, uint32_t job)
{
    return kueue->jobs.at[job].kind == JOB_OF_GANG && gang_of(kueue, job)->kueue.is_elastic &&
           !queue_of(kueue, job)->has_topology;
}

static void ask_for_more(struct kueue *kueue, uint32_t id, int32_t pods)
{
    if (!kueue->jobs.at[id].scale_up && pods > 0) {
        uint32_t added = job_add(kueue, JOB_OF_SCALE_UP, id, *plan_of(kueue, id));
        kueue->jobs.at[id].scale_up = added;
    }
    uint32_t more = kueue->jobs.at[id].scale_up;
    struct job *job = &kueue->jobs.at[more];
    if (!more || (job->phase != JOB_ABSENT && job->sets[0].count == pods))
        return;
    job_end(kueue, more);
    job->plan.sets.len = 1;
    job->sets[0].count = pods;
    job->priority = kueue->jobs.at[id].priority;
    job->queued = engine_now(kueue->engine);
    if (pods > 0)
        job_submit(kueue, more);
}

void elastic_follow_parallelism(struct kueue *kueue, uint32_t id)
{
    int32_t wanted =
        job_is_elastic(kueue, id) ? engine_replicas(kueue->engine, gang_of(kueue, id)->workload) : -1;
    struct job *job = &kueue->jobs.at[id];
    if (wanted < 0)
        return;
    if (job->phase == JOB_PENDING)
        job->sets[0].count = wanted;
    if (job->phase != JOB_ADMITTED)
        return;
    if (wanted < job->sets[0].count) {
        job->sets[0].count = wanted;
        job_recharge(kueue, id);
    }
    int32_t remaining = job->plan.sets.at[0].work - job->sets[0].succeeded;
    ask_for_more(kueue, id, MIN(wanted, remaining) - pods_to_run(kueue, id, 0));
}

void elastic_admit_scale_up(struct kueue *kueue, uint32_t scale_up)
{
    uint32_t id = kueue->jobs.at[scale_up].gang;
    job_end(kueue, scale_up);
    kueue->jobs.at[id].sets[0].count += kueue->jobs.at[scale_up].sets[0].count;
    job_recharge(kueue, id);
    ungate_soon(kueue, id);
}
