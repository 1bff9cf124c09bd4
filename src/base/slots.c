#include "base/slots.h"

enum { MOST_SLOTS = 4096 };

void slots_init(struct slots *slots, size_t budget_bytes, size_t slot_bytes)
{
    size_t count = MAX(1, MIN(budget_bytes / MAX(slot_bytes, 1), MOST_SLOTS));
    *slots = (struct slots){ .keys = NEW(uint64_t, count), .count = count };
}

void slots_release(struct slots *slots)
{
    map_release(&slots->by_key);
    free(slots->keys);
}

uint32_t slots_claim(struct slots *slots, uint64_t key)
{
    size_t slot = slots->next++ % slots->count;
    if (slots->next > slots->count)
        map_set_index(&slots->by_key, slots->keys[slot], NONE);
    slots->keys[slot] = key;
    map_set_index(&slots->by_key, key, slot);
    return (uint32_t)slot;
}
