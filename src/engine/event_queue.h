/* event_queue.h - future events, in the order in which they must be handled
 *
 * Events come out in order of time.  Events at the same time come out in the order in which they were added,
 * so a replay is deterministic.  Add only events that will change something, because a run goes on until its
 * queue is empty.  A zeroed queue is empty and ready. */
#ifndef ENGINE_EVENT_QUEUE_H
#define ENGINE_EVENT_QUEUE_H

#include "base/duration.h"
#include "base/heap.h"
#include "base/map.h"

enum event_type {
    EVENT_BIND,      /* pod, node (each comment here gives `subject`, then `detail`) */
    EVENT_START,     /* pod */
    EVENT_READY,     /* pod */
    EVENT_AVAILABLE, /* pod */
    EVENT_FINISH,    /* pod */
    EVENT_GONE,      /* pod */
    EVENT_GRACE_END, /* pod that is still terminating */
    EVENT_DELETE,    /* pod that its controller deletes */
    EVENT_PREEMPT,   /* pod, preemptor */
    EVENT_RECLAIM,   /* pod, reclaimer */
    EVENT_TAINTED,   /* pod that no longer tolerates a NoExecute taint */
    EVENT_DRAIN,     /* node */
    EVENT_SYNC,      /* workload */
    EVENT_CREATE,    /* workload, index in its `creations` */
    EVENT_BATCH,     /* workload */
    EVENT_TASK_DUE,  /* workload, task */
    EVENT_DEADLINE,  /* workload */
    EVENT_RETRY,     /* the index of a refused creator */
    EVENT_ADMIT,     /* gang */
    EVENT_SUSPEND,   /* gang, removal */
    EVENT_DELIVER,   /* informer */
    EVENT_RESYNC,    /* informer */
    EVENT_TIMER,     /* the high and the low half of the timer's number */
};

struct event {
    enum event_type type;
    uint32_t subject, detail;
};

/* Identifies an event that has not happened yet; 0 means none.  Whoever keeps a handle must zero it when the
 * event happens. */
typedef int64_t event_handle;

struct event_queue {
    heap soon;     /* the events up to the end of `slice` */
    int64_t slice; /* the number of the current slice of time */
    bool is_new;   /* `soon` has just been refilled; the caller clears this */
    /* Later events, unsorted.  The index is the highest bit in which an event's slice differs from
     * `slice`. */
    VEC(struct heap_entry) later[64];
    uint64_t occupied; /* a bit for each list in `later` that has events */
    struct map cancelled;
    event_handle issued;
};

/* An event at NEVER is not added, and its handle is 0. */
event_handle event_queue_add(struct event_queue *event_queue, usec time, struct event event);

/* Cancel the event, unless the handle is 0, and zero the handle. */
void event_queue_cancel(struct event_queue *event_queue, event_handle *handle);

/* The time of the next event, or NEVER. */
usec event_queue_next(struct event_queue *event_queue);

/* Remove and return the next event.  Call event_queue_next first. */
struct event event_queue_pop(struct event_queue *event_queue);

static inline struct event event_queue_event(const struct heap_entry *entry)
{
    return (struct event){ (enum event_type)entry->third, entry->id, entry->stamp };
}

void event_queue_release(struct event_queue *event_queue);

#endif
