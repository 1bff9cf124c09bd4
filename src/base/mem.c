#include "base/mem.h"

#include <stdio.h>
#include <string.h>

static void *granted(void *memory)
{
    if (!memory) {
        fputs("podsim: out of memory; replay a shorter trace, or use a larger machine\n", stderr);
        abort();
    }
    return memory;
}

void *mem_alloc(size_t count, size_t size)
{
    return granted(calloc(MAX(count, 1), size));
}

void *mem_resize(void *old, size_t count, size_t size)
{
    return granted(reallocarray(old, MAX(count, 1), size));
}

char *mem_string(const char *text)
{
    return granted(strdup(text));
}
