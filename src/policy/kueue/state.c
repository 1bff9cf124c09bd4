/* state.c - Kueue's jobs, and the quota and the domains that they hold */
#include "policy/kueue/controller.h"

void kueue_init(struct kueue *kueue, const struct kueue_setup *setup, const struct cluster *cluster)
{
    *kueue =
        (struct kueue){ .catalog = cluster->catalog,
                        .setup = setup,
                        .quota_usage = quota_usage_make(setup),
                        .topology = { .cluster = cluster, .resources = cluster->catalog->resources.len } };
    kueue->queues = ARENA_NEW(&kueue->arena, struct queue_state, setup->queues.len);
    kueue->entries = ARENA_NEW(&kueue->arena, struct cycle_entry, setup->queues.len);
    kueue->local_usage = ARENA_NEW(&kueue->arena, struct local_usage, setup->local_queues.len);
    kueue->stops = ARENA_NEW(&kueue->arena, enum stop_policy, setup->queues.len + setup->local_queues.len);
    kueue->awaits_requeue = ARENA_NEW(&kueue->arena, bool, setup->holders.len);
    for (size_t queue = 0; queue < setup->queues.len; queue++)
        kueue->queues[queue].preemptor = NONE;
}

void cycle_entry_release(struct cycle_entry *entry)
{
    vec_release(entry->request);
    vec_release(entry->placements);
    vec_release(entry->victims);
}

void kueue_release(struct kueue *kueue)
{
    EACH (job, kueue->jobs) {
        vec_release(job->usage);
        vec_release(job->placements);
        vec_release(job->gated);
        if (job->variants)
            map_release(job->variants);
    }
    for (size_t index = 0; index < kueue->setup->queues.len; index++) {
        vec_release(kueue->queues[index].heads);
        vec_release(kueue->queues[index].closed);
        vec_release(kueue->queues[index].admitted);
        cycle_entry_release(&kueue->entries[index]);
    }
    EACH (pending_class, kueue->pending_classes) {
        vec_release(pending_class->jobs);
        vec_release(pending_class->unexplained);
        free(pending_class->refusal);
    }
    vec_release(kueue->jobs);
    vec_release(kueue->pending_classes);
    vec_release(kueue->timers);
    vec_release(kueue->delayed);
    vec_release(kueue->touched);
    vec_release(kueue->unready);
    vec_release(kueue->paused);
    map_release(&kueue->managed_pods);
    map_release(&kueue->pending_class_by_key);
    decoder_release(&kueue->decoder);
    map_release(&kueue->variant_specs);
    quota_usage_release(&kueue->quota_usage);
    topology_usage_release(&kueue->topology);
    arena_release(&kueue->arena);
}

uint32_t job_add(struct kueue *kueue, enum job_kind kind, uint32_t gang, struct job_plan plan)
{
    struct job job = { .kind = kind, .plan = plan, .gang = gang, .ready_by = NEVER, .ends_at = NEVER };
    job.sets = ARENA_NEW(&kueue->arena, struct set_state, plan.sets.len);
    for (size_t set = 0; set < plan.sets.len; set++)
        job.sets[set].count = plan.sets.at[set].count;
    vec_push(kueue->jobs, job);
    return (uint32_t)kueue->jobs.len - 1;
}

void job_apply_usage(struct kueue *kueue, uint32_t job, int sign)
{
    quota_usage_apply(&kueue->quota_usage, &kueue->jobs.at[job].usage, sign);
    topology_usage_apply(&kueue->topology, &kueue->jobs.at[job].placements, sign);
}

void jobs_apply_usage(struct kueue *kueue, const index_vec *jobs, int sign)
{
    EACH (job, *jobs)
        job_apply_usage(kueue, *job, sign);
}

void job_hold(struct kueue *kueue, uint32_t id)
{
    struct job *job = &kueue->jobs.at[id];
    index_vec *admitted = &kueue->queues[job->plan.queue].admitted;
    job->slot = (uint32_t)admitted->len;
    vec_push(*admitted, id);
    flavors_charge(kueue, id, &job->usage);
    job_apply_usage(kueue, id, 1);
    local_usage_apply(kueue, id, 1);
}

void job_drop(struct kueue *kueue, uint32_t id)
{
    struct job *job = &kueue->jobs.at[id];
    index_vec *admitted = &kueue->queues[job->plan.queue].admitted;
    kueue->jobs.at[vec_last(*admitted)].slot = job->slot;
    vec_swap_out(*admitted, job->slot);
    job_apply_usage(kueue, id, -1);
    local_usage_apply(kueue, id, -1);
    vec_release(job->usage);
}

struct recent_counts *recent_counts(struct kueue *kueue, uint32_t job)
{
    struct recent_counts *counts = &kueue->jobs.at[kueue->jobs.at[job].gang].recent;
    if (counts->counted_at != kueue->progress)
        *counts = (struct recent_counts){ .counted_at = kueue->progress };
    return counts;
}

int32_t recent_scale(const struct kueue *kueue, uint32_t job)
{
    return kueue->jobs.at[job].kind == JOB_OF_POD ? gang_of(kueue, job)->size : 1;
}
