/* slots.h - assign keys to a fixed number of cache slots; when all are in use, the oldest is reused */
#ifndef BASE_SLOTS_H
#define BASE_SLOTS_H

#include "base/map.h"

struct slots {
    struct map by_key;
    uint64_t *keys;
    size_t count, next;
};

/* Provide as many slots of `slot_bytes` as fit in `budget_bytes`: at least 1, and at most 4,096. */
void slots_init(struct slots *slots, size_t budget_bytes, size_t slot_bytes);
void slots_release(struct slots *slots);

/* The slot that holds the key, or NONE. */
static inline uint32_t slots_find(const struct slots *slots, uint64_t key)
{
    return map_index(&slots->by_key, key);
}

/* Give a slot to a key that has none.  The caller must clear whatever the slot held before. */
uint32_t slots_claim(struct slots *slots, uint64_t key);

#endif
