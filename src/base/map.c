/* map.c - open addressing with linear probing, at most half full */
#include "base/map.h"

#include "base/vec.h"

static size_t find(const struct map *map, uint64_t key)
{
    size_t slot = map_first_slot(map, key);
    while (map->at[slot].value && map->at[slot].key != key)
        slot = (slot + 1) & (map->len - 1);
    return slot;
}

static void grow(struct map *map)
{
    struct map old = *map;
    map->len = MAX(8, 2 * old.len);
    map->at = NEW(struct map_slot, map->len);
    EACH (slot, old)
        if (slot->value)
            map->at[find(map, slot->key)] = *slot;
    free(old.at);
}

/* Empty a slot.  Later keys move back into the gap, so that no lookup stops before it reaches its key. */
static void clear_slot(struct map *map, size_t gap)
{
    size_t mask = map->len - 1;
    for (size_t next = (gap + 1) & mask; map->at[next].value; next = (next + 1) & mask) {
        if (((next - map_first_slot(map, map->at[next].key)) & mask) >= ((next - gap) & mask)) {
            map->at[gap] = map->at[next];
            gap = next;
        }
    }
    map->at[gap].value = 0;
    map->count--;
}

void map_set(struct map *map, uint64_t key, int64_t value)
{
    if (2 * map->count >= map->len)
        grow(map);
    size_t slot = find(map, key);
    if (value) {
        map->count += !map->at[slot].value;
        map->at[slot] = (struct map_slot){ key, value };
    } else if (map->at[slot].value) {
        clear_slot(map, slot);
    }
}

int64_t map_add(struct map *map, uint64_t key, int64_t delta)
{
    int64_t sum = map_get(map, key) + delta;
    map_set(map, key, sum);
    return sum;
}

void *map_pointer(const struct map *map, uint64_t key)
{
    return (void *)(intptr_t)map_get(map, key); /* NOLINT(performance-no-int-to-ptr): stored as a number */
}

void map_set_pointer(struct map *map, uint64_t key, const void *pointer)
{
    map_set(map, key, (intptr_t)pointer);
}

struct map map_copy(const struct map *map)
{
    struct map copy = *map;
    copy.at = map->len ? memcpy(NEW(struct map_slot, map->len), map->at, map->len * sizeof *map->at) : NULL;
    return copy;
}

void map_reset(struct map *map)
{
    if (map->count)
        memset(map->at, 0, map->len * sizeof *map->at);
    map->count = 0;
}

void map_release(struct map *map)
{
    free(map->at);
    *map = (struct map){ 0 };
}
