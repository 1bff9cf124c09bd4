/* heap.h - a priority queue of small entries
 *
 * Entries leave by `first`, `second`, `third` and then `id`.  Callers keep those unique, so that the order
 * never depends on the heap's shape.  A zeroed heap is empty and ready. */
#ifndef BASE_HEAP_H
#define BASE_HEAP_H

#include "base/vec.h"

struct heap_entry {
    int64_t first, second, third;
    uint32_t id;
    uint32_t stamp; /* carried, never compared */
};

typedef VEC(struct heap_entry) heap; /* at[0] is the next to leave */

void heap_push(heap *entries, struct heap_entry entry);

/* The heap must not be empty. */
struct heap_entry heap_pop(heap *entries);

#endif
