#include "base/arena.h"

/* Each block is twice the size of the one before, so that a large arena ends up in huge pages. */
enum { FIRST_BLOCK = 64 << 10, MOST_DOUBLINGS = 8 };

/* A vector load that straddles two cache lines costs double, so large arrays start on a cache line. */
enum { ALIGNMENT = 8, LINE = 64, SMALLEST_ARRAY = 512 };

void *arena_alloc(struct arena *arena, size_t size)
{
    size = (MAX(size, 1) + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (size + LINE > arena->room) {
        arena->room = MAX(size + LINE, (size_t)FIRST_BLOCK << MIN(arena->blocks.len, MOST_DOUBLINGS));
        arena->next = NEW(char, arena->room);
        vec_push(arena->blocks, arena->next);
    }
    size_t padding = size < SMALLEST_ARRAY ? 0 : -(uintptr_t)arena->next % LINE;
    char *memory = arena->next + padding;
    arena->next += padding + size;
    arena->room -= padding + size;
    return memory;
}

void *arena_copy(struct arena *arena, const void *bytes, size_t size)
{
    void *copy = arena_alloc(arena, size + 1);
    return size ? memcpy(copy, bytes, size) : copy;
}

void arena_release(struct arena *arena)
{
    EACH (block, arena->blocks)
        free(*block);
    vec_release(arena->blocks);
    *arena = (struct arena){ 0 };
}
