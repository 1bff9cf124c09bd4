/* event_queue.c - a small heap for the current slice of time, refilled from a radix heap
 *
 * Most queued events are pods finishing far in the future.  A single heap of all of them would miss the CPU
 * cache at every level.  A radix heap moves each event only a few times, and moves events in bulk. */
#include "engine/event_queue.h"

#include "base/bits.h"

enum { SLICE_BITS = 15 };

/* Each level from this one up takes its turn at holding most of the events, and then stays empty for seconds
 * or for good.  Those do not keep their memory. */
enum { FIRST_RARE_LEVEL = 8 };

static int64_t slice_of(const struct heap_entry *entry)
{
    return entry->first >> SLICE_BITS;
}

static inline void insert(struct event_queue *event_queue, struct heap_entry entry)
{
    if (slice_of(&entry) <= event_queue->slice) {
        heap_push(&event_queue->soon, entry);
        return;
    }
    uint64_t level = bits_highest((uint64_t)(slice_of(&entry) ^ event_queue->slice));
    vec_push(event_queue->later[level], entry);
    event_queue->occupied |= BIT(level);
}

event_handle event_queue_add(struct event_queue *event_queue, usec time, struct event event)
{
    if (time == NEVER)
        return 0;
    insert(event_queue,
           (struct heap_entry){ time, ++event_queue->issued, event.type, event.subject, event.detail });
    return event_queue->issued;
}

void event_queue_cancel(struct event_queue *event_queue, event_handle *handle)
{
    if (*handle)
        map_set(&event_queue->cancelled, (uint64_t)*handle, 1);
    *handle = 0;
}

/* The earliest events are on the lowest occupied level.  Once `slice` has advanced to the earliest of them,
 * all the events of that level move to lower levels or to `soon`. */
static void open_next_slice(struct event_queue *event_queue)
{
    uint64_t level = bits_lowest(event_queue->occupied);
    event_queue->slice = INT64_MAX;
    EACH (entry, event_queue->later[level])
        event_queue->slice = MIN(event_queue->slice, slice_of(entry));
    EACH (entry, event_queue->later[level])
        insert(event_queue, *entry);
    event_queue->later[level].len = 0;
    if (level >= FIRST_RARE_LEVEL)
        vec_release(event_queue->later[level]);
    event_queue->occupied &= ~BIT(level);
    event_queue->is_new = true;
}

usec event_queue_next(struct event_queue *event_queue)
{
    heap *soon = &event_queue->soon;
    for (;;) {
        if (!soon->len && event_queue->occupied)
            open_next_slice(event_queue);
        if (!soon->len)
            return NEVER;
        if (!event_queue->cancelled.count || !map_get(&event_queue->cancelled, (uint64_t)soon->at[0].second))
            return soon->at[0].first;
        map_set(&event_queue->cancelled, (uint64_t)heap_pop(soon).second, 0);
    }
}

struct event event_queue_pop(struct event_queue *event_queue)
{
    struct event event = event_queue_event(event_queue->soon.at);
    heap_pop(&event_queue->soon);
    return event;
}

void event_queue_release(struct event_queue *event_queue)
{
    vec_release(event_queue->soon);
    for (size_t level = 0; level < ARRAY_LEN(event_queue->later); level++)
        vec_release(event_queue->later[level]);
    map_release(&event_queue->cancelled);
}
