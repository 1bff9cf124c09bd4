/* heap.c - four children a parent: half the depth of a binary heap, and siblings share cache lines */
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

struct heap_entry heap_pop(heap *entries)
{
    struct heap_entry *at = entries->at;
    struct heap_entry top = at[0];
    struct heap_entry last = at[--entries->len];
    size_t hole = 0;
    for (size_t eldest = 1; eldest < entries->len; eldest = hole * CHILDREN + 1) {
        size_t least = eldest;
        for (size_t child = eldest + 1; child < MIN(eldest + CHILDREN, entries->len); child++)
            if (heap_before(&at[child], &at[least]))
                least = child;
        if (!heap_before(&at[least], &last))
            break;
        at[hole] = at[least];
        hole = least;
    }
    at[hole] = last;
    return top;
}
