#include "base/prefault.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/mem.h"

enum { SMALLEST = 16 << 20, STRIDE = 4 << 20 };

struct prefault {
    const char *array;
    size_t bytes;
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
    for (size_t done = 0; done < prefault->bytes && !atomic_load(&prefault->stopped); done += STRIDE)
        populate(prefault->array + done, MIN(prefault->bytes - done, (size_t)STRIDE));
    return NULL;
}

struct prefault *prefault_start(const void *array, size_t bytes)
{
    struct prefault *prefault = NEW(struct prefault, 1);
    prefault->array = array;
    prefault->bytes = bytes;
    if (bytes >= SMALLEST && pthread_create(&prefault->thread, NULL, work, prefault) == 0)
        return prefault;
    free(prefault);
    return NULL;
}

void prefault_stop(struct prefault *prefault)
{
    if (!prefault)
        return;
    atomic_store(&prefault->stopped, true);
    pthread_join(prefault->thread, NULL);
    free(prefault);
}
