#include "base/prefault.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

enum { SMALLEST = 16 << 20, STRIDE = 4 << 20 };

struct prefault {
    extents arrays;
    size_t steps;
    pthread_t thread;
    atomic_bool stopped;
};

static void populate(const char *start, size_t bytes)
{
#ifdef MADV_POPULATE_WRITE
    size_t offset = (uintptr_t)start % (size_t)sysconf(_SC_PAGESIZE);
    madvise((char *)start - offset, offset + bytes, MADV_POPULATE_WRITE); /* a failure does no harm */
#else
    (void)start;
    (void)bytes;
#endif
}

static void *work(void *context)
{
    struct prefault *prefault = context;
    for (size_t step = 0; step < prefault->steps && !atomic_load(&prefault->stopped); step++) {
        EACH (array, prefault->arrays) {
            size_t share = array->bytes / prefault->steps;
            if (share)
                populate((const char *)array->start + step * share, share);
        }
    }
    return NULL;
}

struct prefault *prefault_start(extents arrays)
{
    size_t bytes = 0;
    EACH (array, arrays)
        bytes += array->bytes;
    struct prefault *prefault = NEW(struct prefault, 1);
    prefault->arrays = arrays;
    prefault->steps = bytes / STRIDE;
    if (bytes >= SMALLEST && pthread_create(&prefault->thread, NULL, work, prefault) == 0)
        return prefault;
    vec_release(prefault->arrays);
    free(prefault);
    return NULL;
}

void prefault_stop(struct prefault *prefault)
{
    if (!prefault)
        return;
    atomic_store(&prefault->stopped, true);
    pthread_join(prefault->thread, NULL);
    vec_release(prefault->arrays);
    free(prefault);
}
