/* map.h - a hash table from 64-bit keys to numbers
 *
 * An absent key has the value 0, and a key whose value becomes 0 is removed.  A map therefore works as a set
 * of counters, and holds only those that are not 0.  A zeroed map is empty and ready. */
#ifndef BASE_MAP_H
#define BASE_MAP_H

#include "base/mem.h"

struct map_slot {
    uint64_t key;
    int64_t value;
};

struct map {
    struct map_slot *at; /* EACH visits every slot, in no fixed order; skip those whose value is 0 */
    size_t len;          /* the number of slots: 0 or a power of two */
    size_t count;        /* the number of keys present */
};

static inline size_t map_first_slot(const struct map *map, uint64_t key)
{
    return (size_t)(((key ^ key >> 29) * 0x9e3779b97f4a7c15) >> 32) & (map->len - 1);
}

static inline int64_t map_get(const struct map *map, uint64_t key)
{
    if (map->count == 0)
        return 0;
    size_t slot = map_first_slot(map, key);
    while (map->at[slot].value && map->at[slot].key != key)
        slot = (slot + 1) & (map->len - 1);
    return map->at[slot].value;
}

void map_set(struct map *map, uint64_t key, int64_t value);

/* Add to a key's value and return the sum. */
int64_t map_add(struct map *map, uint64_t key, int64_t delta);

/* Use the map to hold array indices.  An absent key gives NONE. */
static inline uint32_t map_index(const struct map *map, uint64_t key)
{
    return (uint32_t)(map_get(map, key) - 1);
}

static inline void map_set_index(struct map *map, uint64_t key, size_t index)
{
    map_set(map, key, index == NONE ? 0 : (int64_t)index + 1);
}

/* Use the map to hold pointers, which it does not own.  An absent key gives NULL. */
void *map_pointer(const struct map *map, uint64_t key);
void map_set_pointer(struct map *map, uint64_t key, const void *pointer);

struct map map_copy(const struct map *map);
void map_reset(struct map *map); /* remove every key, but keep the memory */
void map_release(struct map *map);

#endif
