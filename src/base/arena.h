/* arena.h - many small allocations that never move and are freed together
 *
 * A zeroed arena is empty and ready. */
#ifndef BASE_ARENA_H
#define BASE_ARENA_H

#include "base/vec.h"

struct arena {
    VEC(char *) blocks;
    char *next;
    size_t room;
};

#define ARENA_NEW(arena, type, count) ((type *)arena_alloc(arena, (count) * sizeof(type)))

/* Copy a VEC into the arena as a SPAN, and release the VEC. */
#define arena_keep(arena, span, v)                                                                           \
    ((span).at = arena_copy(arena, (v).at, (v).len * vec_item_size(v)), (span).len = (v).len, vec_release(v))

/* Zeroed memory, aligned for pointers and 64-bit numbers. */
__attribute__((returns_nonnull)) void *arena_alloc(struct arena *arena, size_t size);

/* Return a copy of the bytes, followed by a NUL. */
__attribute__((returns_nonnull)) void *arena_copy(struct arena *arena, const void *bytes, size_t size);

void arena_release(struct arena *arena);

#endif
