#include "base/arena.h"

enum { BLOCK_BYTES = 64 * 1024, ALIGNMENT = 8 };

void *arena_alloc(struct arena *arena, size_t size)
{
    size = (MAX(size, 1) + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (size > arena->room) {
        arena->room = MAX(size, BLOCK_BYTES);
        arena->next = NEW(char, arena->room);
        vec_push(arena->blocks, arena->next);
    }
    char *memory = arena->next;
    arena->next += size;
    arena->room -= size;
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
