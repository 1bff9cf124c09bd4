/* jobs.c - move a job from one phase to another, and update its quota and its pods */
#include "policy/kueue/controller.h"

/* Kueue makes two requests in a row: it writes the Workload's status, and then the job's `suspend` field. */
usec request_done_at(struct kueue *kueue)
{
    return bucket_take(&kueue->bucket, engine_now(kueue->engine)) +
           2 * setting_duration(&kueue->run->settings, SET_API_LATENCY);
}

void job_enter(struct kueue *kueue, uint32_t id, enum job_phase phase)
{
    struct job *job = &kueue->jobs[id];
    bool was_pending = job->phase == JOB_PENDING;
    readiness_forget(kueue, id);
    job->phase = phase;
    job->stamp++;
    if (was_pending)
        pending_classes_advance(kueue, id);
    if (phase == JOB_PENDING)
        pending_classes_add(kueue, id);
}

void job_set_timer(struct kueue *kueue, uint32_t id, usec when)
{
    heap_push(&kueue->timers, (struct heap_entry){ .first = when, .id = id, .stamp = kueue->jobs[id].stamp });
}

struct job *job_with_recent_counts(struct kueue *kueue, uint32_t id)
{
    struct job *job = &kueue->jobs[id];
    if (job->counted_at != kueue->progress)
        job->recent_timeouts = job->recent_preemptions = 0;
    job->counted_at = kueue->progress;
    return job;
}

static void choose_variants(struct kueue *kueue, uint32_t id)
{
    const struct job_plan *plan = plan_of(kueue, id);
    struct job *job = &kueue->jobs[id];
    map_reset(&job->variants);
    for (size_t set = 0; set < plan->sets.len; set++)
        EACH (shape, plan->sets.at[set].shapes)
            map_set_pointer(&job->variants, (*shape)->id,
                            variant_of(kueue, plan->queue, *shape, &job->sets[set].flavors));
}

void job_admit(struct kueue *kueue, uint32_t id, usec when)
{
    struct job *job = &kueue->jobs[id];
    struct queue_state *queue = &kueue->queues[plan_of(kueue, id)->queue];
    job_enter(kueue, id, JOB_ADMITTED);
    job->admitted = engine_now(kueue->engine);
    job->due = when;
    job->slot = (uint32_t)queue->admitted.len;
    vec_push(queue->admitted, id);
    flavors_charge(kueue, id, &job->usage);
    quota_usage_apply(&kueue->quota_usage, &job->usage, 1);
    choose_variants(kueue, id);
    engine_admit(kueue->engine, id, &job->variants, when);
}

void job_recharge(struct kueue *kueue, uint32_t id)
{
    struct job *job = &kueue->jobs[id];
    quota_usage_apply(&kueue->quota_usage, &job->usage, -1);
    flavors_charge(kueue, id, &job->usage);
    quota_usage_apply(&kueue->quota_usage, &job->usage, 1);
    pending_classes_reopen_cohort(kueue, queue_of(kueue, id)->cohort);
}

void job_evict(struct kueue *kueue, uint32_t id, enum removal removal)
{
    struct job *job = &kueue->jobs[id];
    usec done = request_done_at(kueue);
    job_enter(kueue, id, JOB_EVICTED);
    job->evicted_for = removal;
    job->due = MAX(job->due, done);
    engine_suspend(kueue->engine, id, removal, job->due);
    job_set_timer(kueue, id, job->due);
}

void job_release(struct kueue *kueue, uint32_t id)
{
    struct job *job = &kueue->jobs[id];
    index_vec *admitted = &kueue->queues[plan_of(kueue, id)->queue].admitted;
    kueue->jobs[vec_last(*admitted)].slot = job->slot;
    vec_swap_out(*admitted, job->slot);
    quota_usage_apply(&kueue->quota_usage, &job->usage, -1);
    vec_release(job->usage);
    pending_classes_reopen_cohort(kueue, queue_of(kueue, id)->cohort);
}
