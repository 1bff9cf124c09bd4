#include "base/mem.h"

#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static void *abort_if_null(void *memory)
{
    if (!memory) {
        fputs("podsim: out of memory; replay a shorter trace, or use a larger machine\n", stderr);
        abort();
    }
    return memory;
}

/* Arrays indexed by pod are read at random, and huge pages avoid most of the TLB misses that this causes. */
static void *advise_huge_pages(void *memory, size_t bytes)
{
#ifdef MADV_HUGEPAGE
    enum { HUGE_PAGE = 2 << 20 };
    if (bytes >= HUGE_PAGE) {
        size_t offset = (uintptr_t)memory % (size_t)sysconf(_SC_PAGESIZE);
        madvise((char *)memory - offset, offset + bytes, MADV_HUGEPAGE); /* a failure does no harm */
    }
#else
    (void)bytes;
#endif
    return memory;
}

void *mem_alloc(size_t count, size_t size)
{
    return advise_huge_pages(abort_if_null(calloc(MAX(count, 1), size)), count * size);
}

void *mem_resize(void *old, size_t count, size_t size)
{
    return advise_huge_pages(abort_if_null(reallocarray(old, MAX(count, 1), size)), count * size);
}

char *mem_string(const char *text)
{
    return abort_if_null(strdup(text));
}
