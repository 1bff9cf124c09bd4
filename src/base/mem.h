/* mem.h - memory allocation, and small macros that most files use
 *
 * Allocation never returns NULL: podsim exits with a message when it runs out of memory.  That damages no
 * stored data, because results and traces become visible only when they are complete. */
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

/* An index or id that refers to nothing. */
#define NONE UINT32_MAX

/* Allocate `count` zeroed values, which the caller frees. */
#define NEW(type, count) ((type *)mem_alloc(count, sizeof(type)))

__attribute__((returns_nonnull)) void *mem_alloc(size_t count, size_t size);

/* Say that memory has run out, and exit with the status for bad input.  Call it when a library reports that
 * an allocation has failed. */
__attribute__((noreturn)) void mem_exhausted(void);

/* Like malloc, for a library that accepts an allocator. */
__attribute__((returns_nonnull)) void *mem_uninitialised(size_t bytes);

/* Like realloc.  The added memory is not zeroed. */
__attribute__((returns_nonnull)) void *mem_resize(void *old, size_t count, size_t size);

/* Give the operating system the memory that has been freed.  Call this between stages of a command: what one
 * stage frees is scattered, and cannot serve the large arrays or the other threads of the next. */
void mem_return_freed(void);

/* From now on, give the operating system each large array as soon as it is freed or outgrown.  That lowers
 * the peak of a single run, but a command that makes many runs would have the same pages cleared again for
 * each. */
void mem_return_large_arrays(void);

/* Ask the processor to load an object into its cache, because it will be read soon.  Only speed is
 * affected. */
#define PREFETCH(pointer) mem_prefetch(pointer, sizeof *(pointer))
static inline void mem_prefetch(const void *memory, size_t bytes)
{
    enum { CACHE_LINE = 64 };
    for (size_t offset = 0; offset < bytes; offset += CACHE_LINE)
        __builtin_prefetch((const char *)memory + offset);
    if (bytes > sizeof(void *))
        __builtin_prefetch((const char *)memory + bytes - 1);
    __asm__ volatile(""); /* without this, GCC removes calls to a function that only prefetches */
}

/* A copy of `text`, which the caller frees. */
char *mem_string(const char *text);

#endif
