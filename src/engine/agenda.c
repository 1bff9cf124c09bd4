/* agenda.c - a small heap for the present slice of time, fed from a radix heap
 *
 * Most events that wait are pods' finishes, far off.  One heap of them all would miss the cache at every
 * level; a radix heap moves each a few times, in runs. */
#include "engine/agenda.h"

#include "base/bits.h"

enum { SLICE_BITS = 15 };

static int64_t slice_of(const struct heap_entry *entry)
{
    return entry->first >> SLICE_BITS;
}

static inline void file(struct agenda *agenda, struct heap_entry entry)
{
    if (slice_of(&entry) <= agenda->slice) {
        heap_push(&agenda->soon, entry);
        return;
    }
    uint64_t level = bits_highest((uint64_t)(slice_of(&entry) ^ agenda->slice));
    vec_push(agenda->later[level], entry);
    agenda->occupied |= BIT(level);
}

ticket agenda_add(struct agenda *agenda, usec time, struct event event)
{
    if (time == NEVER)
        return 0;
    file(agenda, (struct heap_entry){ time, ++agenda->issued, event.type, event.subject, event.detail });
    return agenda->issued;
}

void agenda_cancel(struct agenda *agenda, ticket *held)
{
    if (*held)
        map_set(&agenda->cancelled, (uint64_t)*held, 1);
    *held = 0;
}

/* The earliest events are on the lowest level, and all of its events then belong on lower ones. */
static void open_next_slice(struct agenda *agenda)
{
    uint64_t level = bits_lowest(agenda->occupied);
    agenda->slice = INT64_MAX;
    EACH (entry, agenda->later[level])
        agenda->slice = MIN(agenda->slice, slice_of(entry));
    EACH (entry, agenda->later[level])
        file(agenda, *entry);
    agenda->later[level].len = 0;
    agenda->occupied &= ~BIT(level);
    agenda->is_new = true;
}

usec agenda_next(struct agenda *agenda)
{
    heap *soon = &agenda->soon;
    for (;;) {
        if (!soon->len && agenda->occupied)
            open_next_slice(agenda);
        if (!soon->len)
            return NEVER;
        if (!agenda->cancelled.count || !map_get(&agenda->cancelled, (uint64_t)soon->at[0].second))
            return soon->at[0].first;
        map_set(&agenda->cancelled, (uint64_t)heap_pop(soon).second, 0);
    }
}

struct event agenda_pop(struct agenda *agenda)
{
    struct event event = agenda_event(agenda->soon.at);
    heap_pop(&agenda->soon);
    return event;
}

void agenda_release(struct agenda *agenda)
{
    vec_release(agenda->soon);
    for (size_t level = 0; level < ARRAY_LEN(agenda->later); level++)
        vec_release(agenda->later[level]);
    map_release(&agenda->cancelled);
}
