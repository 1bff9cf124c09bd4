/* slots.h - which of a fixed number of cache slots holds a key; the oldest gives way */
#ifndef BASE_SLOTS_H
#define BASE_SLOTS_H

#include "base/map.h"

struct slots {
    struct map by_key;
    uint64_t *keys;
    size_t count, next;
};

/* As many slots of `slot_bytes` as fit in `budget_bytes`, and at least one. */
void slots_init(struct slots *slots, size_t budget_bytes, size_t slot_bytes);
void slots_release(struct slots *slots);

/* NONE if no slot holds the key. */
static inline uint32_t slots_find(const struct slots *slots, uint64_t key)
{
    return map_index(&slots->by_key, key);
}

/* Give a slot to a key that has none.  What the slot held is the caller's to clear. */
uint32_t slots_claim(struct slots *slots, uint64_t key);

#endif
