/* pending_classes.c - each queue's pending jobs, ordered by priority and then time, skipping closed classes
 *
 * A heap entry becomes stale when its job changes phase.  Stale entries are dropped when they reach the top
 * of the heap. */
#include "base/hash.h"
#include "policy/kueue/controller.h"

static uint64_t pending_class_key(const struct kueue *kueue, uint32_t job)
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

uint32_t pending_class_head(struct kueue *kueue, uint32_t pending_class)
{
    heap *jobs = &kueue->pending_classes.at[pending_class].jobs;
    while (jobs->len && kueue->jobs[jobs->at[0].id].stamp != jobs->at[0].stamp)
        heap_pop(jobs);
    return jobs->len ? jobs->at[0].id : NONE;
}

static void offer_head(struct kueue *kueue, uint32_t pending_class)
{
    uint32_t head = pending_class_head(kueue, pending_class);
    if (head != NONE)
        heap_push(&kueue->queues[plan_of(kueue, head)->queue].heads,
                  kueue->pending_classes.at[pending_class].jobs.at[0]);
    kueue->wants_cycle = true;
}

void pending_classes_add(struct kueue *kueue, uint32_t id)
{
    struct job *job = &kueue->jobs[id];
    struct queue_state *queue = &kueue->queues[plan_of(kueue, id)->queue];
    uint64_t key = pending_class_key(kueue, id);
    if (map_index(&kueue->pending_class_by_key, key) == NONE) {
        map_set_index(&kueue->pending_class_by_key, key, kueue->pending_classes.len);
        vec_push(kueue->pending_classes, (struct pending_class){ 0 });
    }
    job->pending_class = map_index(&kueue->pending_class_by_key, key);
    queue->strict_class = queue_of(kueue, id)->strict ? job->pending_class : NONE;
    struct pending_class *pending_class = vec_address(kueue->pending_classes, job->pending_class);
    heap_push(&pending_class->jobs,
              (struct heap_entry){ -(int64_t)job->priority, job->queued, 0, id, job->stamp });
    vec_push(pending_class->unexplained, id);
    pending_class->explained_head = NONE;
    if (pending_class->closed)
        index_vec_remove(&queue->closed, job->pending_class);
    if (pending_class->closed || pending_class_head(kueue, job->pending_class) == id)
        offer_head(kueue, job->pending_class);
    pending_class->closed = false;
    kueue->wants_cycle = true;
}

void pending_classes_advance(struct kueue *kueue, uint32_t job)
{
    struct pending_class *pending_class = &kueue->pending_classes.at[kueue->jobs[job].pending_class];
    if (pending_class->closed)
        index_vec_remove(&kueue->queues[plan_of(kueue, job)->queue].closed, kueue->jobs[job].pending_class);
    pending_class->closed = false;
    offer_head(kueue, kueue->jobs[job].pending_class);
    if (pending_class->jobs.len == 0)
        pending_class->unexplained.len = pending_class->explained_as_blocked = 0;
}

uint32_t pending_classes_head(struct kueue *kueue, uint32_t queue)
{
    heap *heads = &kueue->queues[queue].heads;
    for (; heads->len; heap_pop(heads)) {
        const struct job *job = &kueue->jobs[heads->at[0].id];
        if (job->stamp == heads->at[0].stamp && !kueue->pending_classes.at[job->pending_class].closed)
            return heads->at[0].id;
    }
    return NONE;
}

void pending_classes_close(struct kueue *kueue, uint32_t job)
{
    struct pending_class *pending_class = &kueue->pending_classes.at[kueue->jobs[job].pending_class];
    if (!pending_class->closed)
        vec_push(kueue->queues[plan_of(kueue, job)->queue].closed, kueue->jobs[job].pending_class);
    pending_class->closed = true;
}

void pending_classes_reopen_cohort(struct kueue *kueue, uint32_t cohort)
{
    for (size_t index = 0; index < kueue->setup->queues.len; index++) {
        struct queue_state *queue = &kueue->queues[index];
        if (kueue->setup->queues.at[index].cohort != cohort)
            continue;
        EACH (pending_class, queue->closed) {
            kueue->pending_classes.at[*pending_class].closed = false;
            offer_head(kueue, *pending_class);
        }
        queue->closed.len = 0;
        kueue->wants_cycle |= queue->heads.len > 0;
    }
}
