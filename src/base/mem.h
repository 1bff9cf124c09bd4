/* mem.h - allocation, and the small macros that every file wants
 *
 * Allocation never fails: running out of memory aborts.  Nothing stored is lost by that, because results
 * and traces become visible only when they are complete. */
#ifndef BASE_MEM_H
#define BASE_MEM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#define ARRAY_LEN(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* The index that names nothing. */
#define NONE UINT32_MAX

/* `count` zeroed values, which the caller frees. */
#define NEW(type, count) ((type *)mem_alloc(count, sizeof(type)))

__attribute__((returns_nonnull)) void *mem_alloc(size_t count, size_t size);

/* Like realloc: the added room is not zeroed. */
__attribute__((returns_nonnull)) void *mem_resize(void *old, size_t count, size_t size);

/* Ask the processor to fetch what a pointer points at, which is soon to be read.  It changes nothing. */
#define PREFETCH(pointer) mem_prefetch(pointer, sizeof *(pointer))
static inline void mem_prefetch(const void *memory, size_t bytes)
{
    enum { CACHE_LINE = 64 };
    for (size_t offset = 0; offset < bytes; offset += CACHE_LINE)
        __builtin_prefetch((const char *)memory + offset);
    if (bytes > sizeof(void *))
        __builtin_prefetch((const char *)memory + bytes - 1);
    __asm__ volatile(""); /* or GCC drops every call of a function that does nothing else */
}

/* A copy of `text`, which the caller frees. */
char *mem_string(const char *text);

#endif
