#include "engine/agenda.h"

/* Most events are a request's length away, and pods' finishes, which are far off, are most of those waiting.
 * Keeping the two apart keeps the busy heap small. */
#define SOON (2 * SECOND)

ticket agenda_add(struct agenda *agenda, usec time, struct event event)
{
    if (time == NEVER)
        return 0;
    heap_push(time - agenda->latest < SOON ? &agenda->soon : &agenda->later,
              (struct heap_entry){ time, ++agenda->issued, event.type, event.subject, event.detail });
    return agenda->issued;
}

void agenda_cancel(struct agenda *agenda, ticket *held)
{
    if (*held)
        map_set(&agenda->cancelled, (uint64_t)*held, 1);
    *held = 0;
}

static heap *first_heap(struct agenda *agenda)
{
    bool later_is_first =
        agenda->later.len && (!agenda->soon.len || heap_before(agenda->later.at, agenda->soon.at));
    return later_is_first ? &agenda->later : &agenda->soon;
}

usec agenda_next(struct agenda *agenda)
{
    heap *events = first_heap(agenda);
    for (; events->len && map_get(&agenda->cancelled, (uint64_t)events->at[0].second);
         events = first_heap(agenda))
        map_set(&agenda->cancelled, (uint64_t)heap_pop(events).second, 0);
    return events->len ? events->at[0].first : NEVER;
}

struct event agenda_pop(struct agenda *agenda)
{
    struct heap_entry entry = heap_pop(first_heap(agenda));
    agenda->latest = entry.first;
    return (struct event){ (enum event_type)entry.third, entry.id, entry.stamp };
}

void agenda_release(struct agenda *agenda)
{
    vec_release(agenda->soon);
    vec_release(agenda->later);
    map_release(&agenda->cancelled);
}
