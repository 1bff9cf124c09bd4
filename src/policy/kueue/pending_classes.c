/* pending_classes.c - each queue's pending jobs, ordered by priority and then time, skipping closed classes
 *
 * A heap entry becomes stale when its job changes phase.  Stale entries are dropped when they reach the top
 * of the heap. */
#include "base/hash.h"
#include "policy/kueue/controller.h"

static uint64_t pending_class_key(const struct kueue *kueue, uint32_t id)
{
    const struct job *job = &kueue->jobs.at[id];
    const struct cluster_queue *queue = queue_of(kueue, id);
    uint64_t key = hash_mix(job->plan.queue, queue->orders_by_usage ? job->plan.local_queue : NONE);
    if (queue->strict)
        return key;
    if (gang_of(kueue, id)->kueue.is_elastic) /* its size may change while it waits */
        return hash_mix(key, id);
    key = hash_mix(key, key_pair((uint32_t)job->priority, (uint32_t)gang_of(kueue, id)->kueue.min_count));
    for (size_t index = 0; index < job->plan.sets.len; index++) {
        const struct pod_set *set = &job->plan.sets.at[index];
        key = hash_mix(key, key_pair(set->spec->requests->id, (uint32_t)pods_to_run(kueue, id, index)));
        key = hash_mix(key, hash_bytes(set->flavors, queue->groups.len * sizeof *set->flavors));
        if (set->topology.mode)
            key =
                hash_mix(key + set->topology.mode, key_pair(set->topology.level, set->spec->node_rules->id));
    }
    return key;
}

static uint32_t pending_class_head(struct kueue *kueue, uint32_t pending_class)
{
    heap *jobs = &kueue->pending_classes.at[pending_class].jobs;
    while (jobs->len && kueue->jobs.at[jobs->at[0].id].stamp != jobs->at[0].stamp)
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
    struct job *job = &kueue->jobs.at[id];
    uint64_t key = pending_class_key(kueue, id);
    if (map_index(&kueue->pending_class_by_key, key) == NONE) {
        map_set_index(&kueue->pending_class_by_key, key, kueue->pending_classes.len);
        vec_push(kueue->pending_classes, (struct pending_class){ 0 });
    }
    job->pending_class = map_index(&kueue->pending_class_by_key, key);
    kueue->pending_jobs++;
    struct pending_class *pending_class = vec_address(kueue->pending_classes, job->pending_class);
    heap_push(&pending_class->jobs,
              (struct heap_entry){ -(int64_t)job->priority, job->queued, 0, id, job->stamp });
    if (pending_class->closed) { /* as in Kueue, it is set aside with the jobs that are like it */
        engine_set_gang_wait_reason(kueue->engine, job->gang, pending_class->refusal_reason,
                                    pending_class->refusal);
        return;
    }
    vec_push(pending_class->unexplained, id);
    pending_class->explained_head = NONE;
    if (pending_class_head(kueue, job->pending_class) == id)
        offer_head(kueue, job->pending_class);
    kueue->wants_cycle = true;
}

void pending_classes_advance(struct kueue *kueue, uint32_t job)
{
    struct pending_class *pending_class = &kueue->pending_classes.at[kueue->jobs.at[job].pending_class];
    struct queue_state *queue = &kueue->queues[plan_of(kueue, job)->queue];
    kueue->pending_jobs--;
    queue->preemptor = queue->preemptor == job ? NONE : queue->preemptor;
    if (pending_class->closed)
        index_vec_remove(&queue->closed, kueue->jobs.at[job].pending_class);
    pending_class->closed = false;
    offer_head(kueue, kueue->jobs.at[job].pending_class);
    if (pending_class->jobs.len == 0)
        pending_class->unexplained.len = pending_class->explained_as_blocked = 0;
}

static bool is_open(const struct kueue *kueue, const struct heap_entry *head)
{
    const struct job *job = &kueue->jobs.at[head->id];
    return job->stamp == head->stamp && !kueue->pending_classes.at[job->pending_class].closed;
}

/* The first job of the LocalQueue that has used least.  Stale entries are dropped on the way. */
static uint32_t least_served_head(const struct kueue *kueue, heap *heads)
{
    heap open = { 0 };
    uint32_t best = NONE;
    while (heads->len) {
        struct heap_entry head = heap_pop(heads);
        if (!is_open(kueue, &head) || (open.len && vec_last(open).id == head.id))
            continue;
        vec_push(open, head);
        if (best == NONE || local_usage_of(kueue, head.id) < local_usage_of(kueue, best))
            best = head.id;
    }
    vec_release(*heads);
    *heads = open; /* a sorted list is a heap */
    return best;
}

uint32_t pending_classes_head(struct kueue *kueue, uint32_t queue)
{
    heap *heads = &kueue->queues[queue].heads;
    if (kueue->queues[queue].preemptor != NONE)
        return kueue->queues[queue].preemptor;
    if (kueue->setup->queues.at[queue].orders_by_usage)
        return least_served_head(kueue, heads);
    while (heads->len && !is_open(kueue, &heads->at[0]))
        heap_pop(heads);
    return heads->len ? heads->at[0].id : NONE;
}

void pending_classes_close(struct kueue *kueue, uint32_t job)
{
    struct pending_class *pending_class = &kueue->pending_classes.at[kueue->jobs.at[job].pending_class];
    if (!pending_class->closed)
        vec_push(kueue->queues[plan_of(kueue, job)->queue].closed, kueue->jobs.at[job].pending_class);
    pending_class->closed = true;
}

void pending_classes_requeue_soon(struct kueue *kueue, uint32_t queue)
{
    uint32_t root = kueue->setup->holders.at[queue].root;
    kueue->wants_cycle |= kueue->pending_jobs > 0;
    if (!kueue->awaits_requeue[root])
        heap_push(&kueue->delayed, (struct heap_entry){ engine_now(kueue->engine) + kueue->requeue_period,
                                                        DELAYED_REQUEUE, 0, root, 0 });
    kueue->awaits_requeue[root] = true;
}

void pending_classes_requeue(struct kueue *kueue, uint32_t root)
{
    kueue->awaits_requeue[root] = false;
    for (size_t index = 0; index < kueue->setup->queues.len; index++) {
        struct queue_state *queue = &kueue->queues[index];
        if (kueue->setup->holders.at[index].root != root)
            continue;
        EACH (pending_class, queue->closed) {
            kueue->pending_classes.at[*pending_class].closed = false;
            offer_head(kueue, *pending_class);
        }
        queue->closed.len = 0;
    }
}
