#include "base/mem.h"

#include <malloc.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { HUGE_PAGE = 2 << 20 };

/* Other threads are still running, and stdio may need memory, so only system calls are used. */
void mem_exhausted(void)
{
    static const char message[] = "podsim: out of memory; use a smaller input, a shorter --until, fewer "
                                  "threads (-j), or a machine with more memory\n";
    ssize_t written = write(STDERR_FILENO, message, sizeof message - 1);
    (void)written;
    _exit(2);
}

static void *checked(void *memory)
{
    if (!memory)
        mem_exhausted();
    return memory;
}

void *mem_uninitialised(size_t bytes)
{
    return checked(malloc(MAX(bytes, 1)));
}

/* Arrays indexed by pod are read at random, and huge pages avoid most of the TLB misses that this causes. */
static void *advise_huge_pages(void *memory, size_t bytes)
{
#ifdef MADV_HUGEPAGE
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
    return advise_huge_pages(checked(calloc(MAX(count, 1), size)), count * size);
}

void *mem_resize(void *old, size_t count, size_t size)
{
    return advise_huge_pages(checked(reallocarray(old, MAX(count, 1), size)), count * size);
}

void mem_return_freed(void)
{
#ifdef __GLIBC__
    malloc_trim(0);
#endif
}

void mem_return_large_arrays(void)
{
#ifdef __GLIBC__
    mallopt(M_MMAP_THRESHOLD, HUGE_PAGE / 2);
#endif
}

char *mem_string(const char *text)
{
    return checked(strdup(text));
}
