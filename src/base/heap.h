/* heap.h - a priority queue of small entries
 *
 * Entries are popped in ascending order of `first`, then `second`, `third` and `id`.  Callers keep that
 * combination unique, so that the order never depends on the heap's layout.  A zeroed heap is empty and
 * ready. */
#ifndef BASE_HEAP_H
#define BASE_HEAP_H

#include "base/vec.h"

struct heap_entry {
    int64_t first, second, third;
    uint32_t id;
    uint32_t stamp; /* for the caller's use; never compared */
};

typedef VEC(struct heap_entry) heap; /* at[0] is the next entry to be popped */

static inline bool heap_before(const struct heap_entry *a, const struct heap_entry *b)
{
    if (a->first != b->first)
        return a->first < b->first;
    if (a->second != b->second)
        return a->second < b->second;
    return a->third != b->third ? a->third < b->third : a->id < b->id;
}

void heap_push(heap *entries, struct heap_entry entry);

/* The heap must not be empty. */
struct heap_entry heap_pop(heap *entries);

#endif
