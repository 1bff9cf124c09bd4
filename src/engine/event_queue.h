/* event_queue.h - future events, in the order the simulation must see them
 *
 * Events leave by time, and in the order added when times are equal, so a trace has exactly one replay.
 * Only what will change something belongs here: a run goes on for as long as its agenda has anything on it.
 * A zeroed agenda is empty and ready. */
#ifndef ENGINE_EVENT_QUEUE_H
#define ENGINE_EVENT_QUEUE_H

#include "base/duration.h"
#include "base/heap.h"
#include "base/map.h"

enum event_type {
    EVENT_BIND,      /* pod, node */
    EVENT_START,     /* pod */
    EVENT_AVAILABLE, /* pod */
    EVENT_FINISH,    /* pod */
    EVENT_GONE,      /* pod */
    EVENT_DELETE,    /* pod, by its controller */
    EVENT_PREEMPT,   /* pod, preemptor */
    EVENT_RECLAIM,   /* pod, reclaimer */
    EVENT_TAINTED,   /* pod */
    EVENT_DRAIN,     /* node */
    EVENT_SYNC,      /* workload */
    EVENT_CREATE,    /* workload, order */
    EVENT_BATCH,     /* workload */
    EVENT_TASK_DUE,  /* workload, task */
    EVENT_DEADLINE,  /* workload */
    EVENT_ADMIT,     /* gang */
    EVENT_SUSPEND,   /* gang, removal */
    EVENT_DELIVER,   /* informer */
    EVENT_RESYNC,    /* informer */
    EVENT_TIMER,     /* the two halves of its number */
};

struct event {
    enum event_type type;
    uint32_t subject, detail;
};

/* Names an event that has not happened yet; 0 names none.  Its holder zeroes it when the event happens. */
typedef int64_t event_handle;

struct event_queue {
    heap soon;                        /* the events up to the end of `slice` */
    int64_t slice;                    /* of time */
    bool is_new;                      /* `soon` has just been filled; the holder clears this */
    VEC(struct heap_entry) later[64]; /* unsorted, by the highest bit in which their slice differs */
    uint64_t occupied;                /* a bit for each of those */
    struct map cancelled;
    event_handle issued;
};

/* An event at NEVER is not added, and gets ticket 0. */
event_handle event_queue_add(struct event_queue *event_queue, usec time, struct event event);

/* Cancel the event, if there is one, and zero the ticket. */
void event_queue_cancel(struct event_queue *event_queue, event_handle *handle);

/* The time of the next event, or NEVER. */
usec event_queue_next(struct event_queue *event_queue);

/* Remove the event whose time event_queue_next has just given. */
struct event event_queue_pop(struct event_queue *event_queue);

static inline struct event event_queue_event(const struct heap_entry *entry)
{
    return (struct event){ (enum event_type)entry->third, entry->id, entry->stamp };
}

void event_queue_release(struct event_queue *event_queue);

#endif
