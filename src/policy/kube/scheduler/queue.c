/* queue.c - heaps whose entries go stale when their pod moves on, and are dropped when they reach the top */
#include "policy/kube/scheduler/queue.h"

void queue_release(struct queue *queue)
{
    vec_release(queue->waiters);
    vec_release(queue->free_slots);
    vec_release(queue->slot_of);
    vec_release(queue->active);
    vec_release(queue->backoff);
    vec_release(queue->held);
    vec_release(queue->pool);
}

struct waiter *queue_find(const struct queue *queue, uint32_t pod)
{
    uint32_t slot = pod < queue->slot_of.len ? queue->slot_of.at[pod] : 0;
    return slot ? &queue->waiters.at[slot - 1] : NULL;
}

struct waiter *queue_add(struct queue *queue, uint32_t pod, uint32_t profile, usec now)
{
    if (queue->free_slots.len == 0) {
        vec_extend(queue->waiters, queue->waiters.len + 1);
        vec_push(queue->free_slots, (uint32_t)queue->waiters.len);
    }
    uint32_t slot = queue->free_slots.at[--queue->free_slots.len];
    vec_extend(queue->slot_of, (size_t)pod + 1);
    queue->slot_of.at[pod] = slot;
    queue->waiters.at[slot - 1] =
        (struct waiter){ .pod = pod, .profile = profile, .arrived = now, .timestamp = now };
    return &queue->waiters.at[slot - 1];
}

static void count(struct queue *queue, const struct waiter *waiter, int delta)
{
    if (waiter->station == STATION_ACTIVE || waiter->station == STATION_BACKOFF) {
        queue->queued += (size_t)delta;
        queue->untried += waiter->attempts == 0 ? (size_t)delta : 0;
    }
    EACH_BIT (type, waiter->station == STATION_POOL ? waiter->wakes_on : 0)
        queue->listeners[type] += (uint32_t)delta;
}

static void move(struct queue *queue, struct waiter *waiter, enum station station)
{
    count(queue, waiter, -1);
    if (waiter->station == STATION_POOL) {
        queue_find(queue, vec_last(queue->pool))->pool_slot = waiter->pool_slot;
        vec_swap_out(queue->pool, waiter->pool_slot);
    }
    waiter->station = station;
    waiter->stamp = ++queue->stamps;
    if (station == STATION_POOL) {
        waiter->pool_slot = (uint32_t)queue->pool.len;
        vec_push(queue->pool, waiter->pod);
    }
    count(queue, waiter, 1);
}

void queue_remove(struct queue *queue, struct waiter *waiter)
{
    move(queue, waiter, STATION_TAKEN);
    vec_push(queue->free_slots, queue->slot_of.at[waiter->pod]);
    queue->slot_of.at[waiter->pod] = 0;
}

/* Under tiers there is no back-off after a refusal, since it would let a lower pod take the room first. */
usec queue_backoff_end(const struct queue *queue, const struct waiter *waiter)
{
    if (queue->config->tiers && !waiter->errors)
        return 0;
    uint32_t failures = waiter->errors ? waiter->errors : waiter->rejections;
    usec backoff = queue->config->first_backoff;
    for (uint32_t i = 1; i < failures && backoff < queue->config->longest_backoff; i++)
        backoff *= 2;
    backoff = MIN(backoff, queue->config->longest_backoff);
    return failures ? round_down(queue->origin + waiter->timestamp + backoff, SECOND) + SECOND - queue->origin
                    : 0;
}

static int32_t rank_now(const struct queue *queue, const struct waiter *waiter, usec now)
{
    const struct pod *pod = &queue->view->pods.at[waiter->pod];
    if (!queue->config->tiers || !queue->ageing)
        return pod->priority;
    return tier_priority(queue->config->tiers, pod->shape, pod->group,
                         (now - waiter->arrived) / queue->ageing);
}

/* Upstream sends a pod to the back at each failure.  Within a tier, a pod keeps its place. */
static void enqueue(struct queue *queue, struct waiter *waiter, enum station station, usec now)
{
    const struct tiers *tiers = queue->config->tiers;
    move(queue, waiter, station);
    waiter->rank = rank_now(queue, waiter, now);
    usec expiry = station == STATION_BACKOFF ? queue_backoff_end(queue, waiter) : 0;
    struct queue_place place = { -(int64_t)waiter->rank, tiers ? waiter->arrived : waiter->timestamp };
    if (waiter->has_place) /* tiers go before any plugin's order */
        place = (struct queue_place){ tiers ? place.first : waiter->place.first, waiter->place.second };
    heap_push(station == STATION_BACKOFF ? &queue->backoff : &queue->active,
              (struct heap_entry){ expiry, place.first, place.second, waiter->pod, waiter->stamp });
}

static void hold(struct queue *queue, struct waiter *waiter, usec until)
{
    move(queue, waiter, STATION_HELD);
    heap_push(&queue->held, (struct heap_entry){ until, 0, 0, waiter->pod, waiter->stamp });
}

void queue_wake(struct queue *queue, struct waiter *waiter, usec now)
{
    if (now < waiter->held_until)
        hold(queue, waiter, waiter->held_until);
    else
        enqueue(queue, waiter, now < queue_backoff_end(queue, waiter) ? STATION_BACKOFF : STATION_ACTIVE,
                now);
}

void queue_activate(struct queue *queue, struct waiter *waiter, usec now)
{
    if (now < waiter->held_until)
        hold(queue, waiter, waiter->held_until);
    else
        enqueue(queue, waiter, STATION_ACTIVE, now);
}

void queue_withdraw(struct queue *queue, struct waiter *waiter)
{
    move(queue, waiter, STATION_TAKEN);
}

void queue_put_back(struct queue *queue, struct waiter *waiter, usec failed_at)
{
    waiter->timestamp = failed_at;
    waiter->errors = waiter->rejectors ? 0 : waiter->errors + 1;
    waiter->rejections += waiter->rejectors != 0;
    if (waiter->rejectors)
        move(queue, waiter, STATION_POOL);
    else
        hold(queue, waiter, queue_backoff_end(queue, waiter));
}

static struct waiter *first_of(struct queue *queue, heap *entries)
{
    for (; entries->len; heap_pop(entries)) {
        struct waiter *waiter = queue_find(queue, entries->at[0].id);
        if (waiter && waiter->stamp == entries->at[0].stamp)
            return waiter;
    }
    return NULL;
}

/* In a deep backlog the next pod's records are in no cache, and a cycle is time enough to fetch them. */
static void pop_and_prefetch(const struct queue *queue, heap *entries)
{
    heap_pop(entries);
    const struct waiter *next = entries->len ? queue_find(queue, entries->at[0].id) : NULL;
    if (next) {
        PREFETCH(next);
        PREFETCH(&queue->view->pods.at[entries->at[0].id]);
    }
}

struct waiter *queue_take(struct queue *queue, usec now)
{
    struct waiter *waiter;
    while ((waiter = first_of(queue, &queue->held)) && queue->held.at[0].first <= now)
        queue_wake(queue, waiter, now);
    while ((waiter = first_of(queue, &queue->backoff)) && queue_backoff_end(queue, waiter) <= now)
        enqueue(queue, waiter, STATION_ACTIVE, now);
    struct waiter *active = first_of(queue, &queue->active);
    waiter = active ? active : waiter;
    if (waiter) {
        move(queue, waiter, STATION_TAKEN);
        waiter->attempts++;
        pop_and_prefetch(queue, active ? &queue->active : &queue->backoff);
    }
    return waiter;
}

usec queue_ready_at(struct queue *queue, usec now)
{
    if (queue->queued)
        return now;
    return first_of(queue, &queue->held) ? MAX(now, queue->held.at[0].first) : NEVER;
}
