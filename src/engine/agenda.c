#include "engine/agenda.h"

ticket agenda_add(struct agenda *agenda, usec time, struct event event)
{
    if (time == NEVER)
        return 0;
    heap_push(&agenda->events,
              (struct heap_entry){ time, ++agenda->issued, event.type, event.subject, event.detail });
    return agenda->issued;
}

void agenda_cancel(struct agenda *agenda, ticket *held)
{
    if (*held)
        map_set(&agenda->cancelled, (uint64_t)*held, 1);
    *held = 0;
}

usec agenda_next(struct agenda *agenda)
{
    while (agenda->events.len && map_get(&agenda->cancelled, (uint64_t)agenda->events.at[0].second))
        map_set(&agenda->cancelled, (uint64_t)heap_pop(&agenda->events).second, 0);
    return agenda->events.len ? agenda->events.at[0].first : NEVER;
}

struct event agenda_pop(struct agenda *agenda)
{
    struct heap_entry entry = heap_pop(&agenda->events);
    return (struct event){ (enum event_type)entry.third, entry.id, entry.stamp };
}

void agenda_release(struct agenda *agenda)
{
    vec_release(agenda->events);
    map_release(&agenda->cancelled);
}
