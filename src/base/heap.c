/* heap.c - a 4-ary heap, which is half as deep as a binary heap and keeps siblings in the same cache lines */
#include "base/heap.h"

enum { CHILDREN = 4 };

void heap_push(heap *entries, struct heap_entry entry)
{
    vec_reserve(*entries, entries->len + 1);
    size_t hole = entries->len++;
    for (; hole > 0 && heap_before(&entry, &entries->at[(hole - 1) / CHILDREN]); hole = (hole - 1) / CHILDREN)
        entries->at[hole] = entries->at[(hole - 1) / CHILDREN];
    entries->at[hole] = entry;
}

/* Return the index of whichever entry is popped first.  It uses arithmetic, because the processor could not
 * predict a branch here. */
static size_t earlier(const struct heap_entry *at, size_t a, size_t b)
{
    return a + ((b - a) & -(size_t)heap_before(&at[b], &at[a]));
}

struct heap_entry heap_pop(heap *entries)
{
    struct heap_entry *at = entries->at;
    struct heap_entry top = at[0];
    size_t end = --entries->len;
    struct heap_entry last = at[end];
    size_t hole = 0;
    for (size_t first_child = 1; first_child < end; first_child = hole * CHILDREN + 1) {
        if (first_child * CHILDREN + CHILDREN * CHILDREN < end)
            mem_prefetch(&at[first_child * CHILDREN + 1], sizeof *at * CHILDREN * CHILDREN);
        /* The last entry is still stored at `end`, so that index is safe to use for a missing child. */
        size_t least = earlier(at, earlier(at, first_child, MIN(first_child + 1, end)),
                               earlier(at, MIN(first_child + 2, end), MIN(first_child + 3, end)));
        if (!heap_before(&at[least], &last))
            break;
        at[hole] = at[least];
        hole = least;
    }
    at[hole] = last;
    return top;
}
