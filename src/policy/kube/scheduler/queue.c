/* queue.c - the subqueues as heaps
 *
 * When a pod moves, its old heap entry becomes stale.  A stale entry is dropped when it reaches the top. */
#include "policy/kube/scheduler/queue.h"

void queue_init(struct queue *queue)
{
    static const uint32_t no_slot = 0;
    queue->slot_of = sparse_array_make(&no_slot, sizeof no_slot);
}

void queue_release(struct queue *queue)
{
    vec_release(queue->queued_pods);
    vec_release(queue->free_slots);
    sparse_array_release(&queue->slot_of);
    vec_release(queue->active);
    vec_release(queue->backoff);
    vec_release(queue->held);
    vec_release(queue->unschedulable_pods);
}

static inline uint32_t slot_of(const struct queue *queue, uint32_t pod)
{
    return *(const uint32_t *)sparse_array_get(&queue->slot_of, pod, sizeof(uint32_t));
}

struct queued_pod *queue_find(const struct queue *queue, uint32_t pod)
{
    uint32_t slot = slot_of(queue, pod);
    return slot ? &queue->queued_pods.at[slot - 1] : NULL;
}

struct queued_pod *queue_add(struct queue *queue, uint32_t pod, uint32_t profile, usec now)
{
    if (queue->free_slots.len == 0) {
        vec_extend(queue->queued_pods, queue->queued_pods.len + 1);
        vec_push(queue->free_slots, (uint32_t)queue->queued_pods.len);
    }
    uint32_t slot = queue->free_slots.at[--queue->free_slots.len];
    *(uint32_t *)sparse_array_edit(&queue->slot_of, pod, sizeof slot) = slot;
    queue->queued_pods.at[slot - 1] =
        (struct queued_pod){ .pod = pod, .profile = profile, .arrived = now, .timestamp = now };
    return &queue->queued_pods.at[slot - 1];
}

static void count(struct queue *queue, const struct queued_pod *queued, int delta)
{
    if (queued->subqueue == SUBQUEUE_ACTIVE || queued->subqueue == SUBQUEUE_BACKOFF) {
        queue->queued += (size_t)delta;
        queue->untried += queued->attempts == 0 || queued->untried_followers ? (size_t)delta : 0;
    }
}

void queue_move(struct queue *queue, struct queued_pod *queued, enum subqueue subqueue)
{
    count(queue, queued, -1);
    if (queued->subqueue == SUBQUEUE_UNSCHEDULABLE) {
        queue_find(queue, vec_last(queue->unschedulable_pods))->unschedulable_slot =
            queued->unschedulable_slot;
        vec_swap_out(queue->unschedulable_pods, queued->unschedulable_slot);
    }
    queued->subqueue = subqueue;
    queued->stamp = ++queue->stamps;
    if (subqueue == SUBQUEUE_UNSCHEDULABLE) {
        queued->unschedulable_slot = (uint32_t)queue->unschedulable_pods.len;
        vec_push(queue->unschedulable_pods, queued->pod);
        queue->retry_events |= queued->retry_events;
    }
    count(queue, queued, 1);
}

void queue_remove(struct queue *queue, struct queued_pod *queued)
{
    queue_move(queue, queued, SUBQUEUE_TAKEN);
    vec_push(queue->free_slots, slot_of(queue, queued->pod));
    sparse_array_remove(&queue->slot_of, queued->pod);
}

static bool pops_from_backoff(const struct queue *queue)
{
    return release_has(queue->config->release, FEATURE_POP_FROM_BACKOFF);
}

/* With tiers, a refused pod does not back off, because a pod of a lower tier could take the free
 * resources in the meantime. */
usec queue_backoff_duration(const struct queue *queue, const struct queued_pod *queued)
{
    if (queue->config->tiers && !queued->errors)
        return 0;
    uint32_t failures = queued->errors ? queued->errors : queued->rejections;
    if (!release_has(queue->config->release, FEATURE_BACKOFF_BY_REFUSALS))
        failures = queued->errors_ever + queued->rejections;
    usec backoff = queue->config->first_backoff;
    for (uint32_t i = 1; i < failures && backoff < queue->config->longest_backoff; i++)
        backoff *= 2;
    return failures ? MIN(backoff, queue->config->longest_backoff) : 0;
}

usec queue_backoff_end(const struct queue *queue, const struct queued_pod *queued)
{
    usec backoff = queue_backoff_duration(queue, queued);
    return backoff ? queue_second_after(queue, queued->timestamp + backoff) : 0;
}

/* Older releases round nothing, but look at the back-off queue only once a second. */
static bool must_back_off(const struct queue *queue, const struct queued_pod *queued, usec now)
{
    if (pops_from_backoff(queue))
        return now < queue_backoff_end(queue, queued);
    usec backoff = queue_backoff_duration(queue, queued);
    return backoff && now < queued->timestamp + backoff;
}

static int32_t rank_now(const struct queue *queue, const struct queued_pod *queued, usec now)
{
    const struct pod *pod = cluster_pod(queue->view, queued->pod);
    if (!queue->config->tiers || !queue->ageing)
        return pod->priority;
    return tier_priority(queue->config->tiers, pod->shape, pod->group,
                         (now - queued->arrived) / queue->ageing);
}

/* Upstream moves a pod behind others of its priority at each failure.  With tiers, a pod keeps its place
 * within its tier. */
static void enqueue(struct queue *queue, struct queued_pod *queued, enum subqueue subqueue, usec now)
{
    const struct tiers *tiers = queue->config->tiers;
    queue_move(queue, queued, subqueue);
    queued->rank = rank_now(queue, queued, now);
    usec expiry = subqueue == SUBQUEUE_BACKOFF ? queue_backoff_end(queue, queued) : 0;
    struct queue_place place = { -(int64_t)queued->rank, tiers ? queued->arrived : queued->timestamp };
    if (queued->has_place) /* tiers take precedence over a queueSort plugin's order */
        place = (struct queue_place){ tiers ? place.first : queued->place.first, queued->place.second };
    heap_push(subqueue == SUBQUEUE_BACKOFF ? &queue->backoff : &queue->active,
              (struct heap_entry){ expiry, place.first, place.second, queued->pod, queued->stamp });
}

static void hold(struct queue *queue, struct queued_pod *queued, usec until)
{
    queue_move(queue, queued, SUBQUEUE_HELD);
    queued->hold_ends = until;
    heap_push(&queue->held, (struct heap_entry){ until, 0, 0, queued->pod, queued->stamp });
}

void queue_wake(struct queue *queue, struct queued_pod *queued, usec now)
{
    if (now < queued->held_until)
        hold(queue, queued, queued->held_until);
    else
        enqueue(queue, queued, must_back_off(queue, queued, now) ? SUBQUEUE_BACKOFF : SUBQUEUE_ACTIVE, now);
}

void queue_activate(struct queue *queue, struct queued_pod *queued, usec now)
{
    if (now < queued->held_until)
        hold(queue, queued, queued->held_until);
    else
        enqueue(queue, queued, SUBQUEUE_ACTIVE, now);
}

void queue_put_first(struct queue *queue, struct queued_pod *queued)
{
    queue_move(queue, queued, SUBQUEUE_ACTIVE);
    heap_push(&queue->active, (struct heap_entry){ 0, INT64_MIN, 0, queued->pod, queued->stamp });
}

void queue_put_back(struct queue *queue, struct queued_pod *queued, usec failed_at)
{
    queued->timestamp = failed_at;
    queued->errors = queued->rejectors ? 0 : queued->errors + 1;
    queued->errors_ever += queued->rejectors == 0;
    queued->rejections += queued->rejectors != 0;
    if (queued->rejectors)
        queue_move(queue, queued, SUBQUEUE_UNSCHEDULABLE);
    else
        hold(queue, queued, queue_backoff_end(queue, queued));
}

void queue_follow(struct queue *queue, struct queued_pod *leader, struct queued_pod *follower)
{
    queue_move(queue, follower, SUBQUEUE_FOLLOWING);
    leader->followers = follower->followers + 1;
    leader->untried_followers = follower->untried_followers + (follower->attempts == 0);
    follower->followers = follower->untried_followers = 0;
}

void queue_promote(struct queue *queue, struct queued_pod *leader, struct queued_pod *follower)
{
    enum subqueue subqueue = leader->subqueue == SUBQUEUE_TAKEN ? leader->taken_from : leader->subqueue;
    follower->followers = leader->followers - 1;
    follower->untried_followers = leader->untried_followers - (follower->attempts == 0);
    count(queue, leader, -1);
    leader->followers = leader->untried_followers = 0;
    count(queue, leader, 1);
    follower->place = leader->place;
    follower->rejections = leader->rejections;
    follower->errors = leader->errors;
    follower->errors_ever = leader->errors_ever;
    follower->rejectors = leader->rejectors;
    follower->retry_events = leader->retry_events;
    follower->seen_revision = leader->seen_revision;
    follower->timestamp = leader->timestamp;
    follower->held_until = leader->held_until;
    if (subqueue == SUBQUEUE_UNSCHEDULABLE)
        queue_move(queue, follower, subqueue);
    else if (subqueue == SUBQUEUE_HELD)
        hold(queue, follower, leader->hold_ends);
    else
        enqueue(queue, follower, subqueue, leader->timestamp); /* only tiers, which have no followers, age */
}

static struct queued_pod *first_of(struct queue *queue, heap *entries)
{
    for (; entries->len; heap_pop(entries)) {
        struct queued_pod *queued = queue_find(queue, entries->at[0].id);
        if (queued && queued->stamp == entries->at[0].stamp)
            return queued;
    }
    return NULL;
}

/* In a long backlog the next pod's records are not in the processor's cache.  One cycle is long enough to
 * fetch them. */
static void pop_and_prefetch(const struct queue *queue, heap *entries)
{
    heap_pop(entries);
    const struct queued_pod *next = entries->len ? queue_find(queue, entries->at[0].id) : NULL;
    if (next) {
        PREFETCH(next);
        PREFETCH(cluster_pod(queue->view, entries->at[0].id));
    }
}

/* End every hold and back-off that is over, and return the heap with the next pod, or NULL. */
static heap *next_heap(struct queue *queue, usec now)
{
    struct queued_pod *queued;
    while ((queued = first_of(queue, &queue->held)) && queue->held.at[0].first <= now)
        queue_wake(queue, queued, now);
    while ((queued = first_of(queue, &queue->backoff)) && queue_backoff_end(queue, queued) <= now)
        enqueue(queue, queued, SUBQUEUE_ACTIVE, now);
    if (first_of(queue, &queue->active))
        return &queue->active;
    return queued && pops_from_backoff(queue) ? &queue->backoff : NULL;
}

struct heap_entry queue_first(struct queue *queue, usec now, usec *until)
{
    const heap *entries = next_heap(queue, now);
    *until = MIN(queue->held.len ? queue->held.at[0].first : NEVER,
                 queue->backoff.len ? queue->backoff.at[0].first : NEVER);
    return entries
               ? entries->at[0]
               : (struct heap_entry){ .first = pops_from_backoff(queue) ? NEVER : 1, .second = INT64_MIN };
}

struct queued_pod *queue_take(struct queue *queue, usec now)
{
    heap *entries = next_heap(queue, now);
    if (!entries)
        return NULL;
    struct queued_pod *queued = queue_find(queue, entries->at[0].id);
    queued->taken_from = queued->subqueue;
    queue_move(queue, queued, SUBQUEUE_TAKEN);
    queued->attempts++;
    pop_and_prefetch(queue, entries);
    return queued;
}

usec queue_ready_at(struct queue *queue, usec now)
{
    if (queue->queued && (pops_from_backoff(queue) || first_of(queue, &queue->active)))
        return now;
    usec backoff_end = first_of(queue, &queue->backoff) ? queue->backoff.at[0].first : NEVER;
    return MAX(now, MIN(backoff_end, first_of(queue, &queue->held) ? queue->held.at[0].first : NEVER));
}
