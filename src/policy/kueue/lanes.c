/* lanes.c - each queue's pending jobs by priority and then time, less those that are set aside
 *
 * Entries go stale when their job moves on, and are dropped when they reach the top of a heap. */
#include "base/hash.h"
#include "policy/kueue/controller.h"

static uint64_t lane_key(const struct kueue *kueue, uint32_t job)
{
    const struct job_plan *plan = plan_of(kueue, job);
    const struct cluster_queue *queue = queue_of(kueue, job);
    uint64_t key = hash_mix(plan->queue, queue->strict ? 0 : (uint32_t)kueue->jobs[job].priority);
    for (size_t index = 0; index < plan->sets.len && !queue->strict; index++) {
        const struct pod_set *set = &plan->sets.at[index];
        key =
            hash_mix(key, key_pair(set->shape->spec->requests->id, (uint32_t)pods_to_run(kueue, job, index)));
        key = hash_mix(key, hash_bytes(set->flavors, queue->groups.len * sizeof *set->flavors));
    }
    return key;
}

uint32_t lane_head(struct kueue *kueue, uint32_t lane)
{
    heap *jobs = &kueue->lanes.at[lane].jobs;
    while (jobs->len && kueue->jobs[jobs->at[0].id].stamp != jobs->at[0].stamp)
        heap_pop(jobs);
    return jobs->len ? jobs->at[0].id : NONE;
}

static void offer_head(struct kueue *kueue, uint32_t lane)
{
    uint32_t head = lane_head(kueue, lane);
    if (head != NONE)
        heap_push(&kueue->queues[plan_of(kueue, head)->queue].heads, kueue->lanes.at[lane].jobs.at[0]);
    kueue->wants_cycle = true;
}

void lanes_add(struct kueue *kueue, uint32_t id)
{
    struct job *job = &kueue->jobs[id];
    struct queue_state *queue = &kueue->queues[plan_of(kueue, id)->queue];
    uint64_t key = lane_key(kueue, id);
    if (map_index(&kueue->lane_by_key, key) == NONE) {
        map_set_index(&kueue->lane_by_key, key, kueue->lanes.len);
        vec_push(kueue->lanes, (struct lane){ 0 });
    }
    job->lane = map_index(&kueue->lane_by_key, key);
    queue->strict_lane = queue_of(kueue, id)->strict ? job->lane : NONE;
    struct lane *lane = vec_address(kueue->lanes, job->lane);
    heap_push(&lane->jobs, (struct heap_entry){ -(int64_t)job->priority, job->queued, 0, id, job->stamp });
    vec_push(lane->unjudged, id);
    lane->judged_head = NONE;
    if (lane->closed)
        index_vec_remove(&queue->closed, job->lane);
    if (lane->closed || lane_head(kueue, job->lane) == id)
        offer_head(kueue, job->lane);
    lane->closed = false;
    kueue->wants_cycle = true;
}

void lanes_advance(struct kueue *kueue, uint32_t job)
{
    struct lane *lane = &kueue->lanes.at[kueue->jobs[job].lane];
    if (lane->closed)
        index_vec_remove(&kueue->queues[plan_of(kueue, job)->queue].closed, kueue->jobs[job].lane);
    lane->closed = false;
    offer_head(kueue, kueue->jobs[job].lane);
    if (lane->jobs.len == 0)
        lane->unjudged.len = lane->told_to_wait = 0;
}

uint32_t lanes_head(struct kueue *kueue, uint32_t queue)
{
    heap *heads = &kueue->queues[queue].heads;
    for (; heads->len; heap_pop(heads)) {
        const struct job *job = &kueue->jobs[heads->at[0].id];
        if (job->stamp == heads->at[0].stamp && !kueue->lanes.at[job->lane].closed)
            return heads->at[0].id;
    }
    return NONE;
}

void lanes_close(struct kueue *kueue, uint32_t job)
{
    struct lane *lane = &kueue->lanes.at[kueue->jobs[job].lane];
    if (!lane->closed)
        vec_push(kueue->queues[plan_of(kueue, job)->queue].closed, kueue->jobs[job].lane);
    lane->closed = true;
}

void lanes_reopen_cohort(struct kueue *kueue, uint32_t cohort)
{
    for (size_t index = 0; index < kueue->setup->queues.len; index++) {
        struct queue_state *queue = &kueue->queues[index];
        if (kueue->setup->queues.at[index].cohort != cohort)
            continue;
        EACH (lane, queue->closed) {
            kueue->lanes.at[*lane].closed = false;
            offer_head(kueue, *lane);
        }
        queue->closed.len = 0;
        kueue->wants_cycle |= queue->heads.len > 0;
    }
}
