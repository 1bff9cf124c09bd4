/* parallel.h - independent pieces of work on several threads, with their results taken in order
 *
 * So what comes of the results does not depend on the number of threads.  At most two results a thread are
 * waiting to be taken at any time. */
#ifndef BASE_PARALLEL_H
#define BASE_PARALLEL_H

#include <stdbool.h>
#include <stddef.h>

struct parallel_work {
    size_t count;
    void *context;
    /* On any thread, beside other calls of either function. */
    void (*make)(void *context, size_t index);
    /* On any thread, for index 0, then 1 and so on, one call at a time.  After it returns false no more
     * pieces are begun or taken; the caller releases those that were made. */
    bool (*take)(void *context, size_t index);
};

/* The calling thread is one of the `threads`; fewer work if the system grants no more.  Return whether every
 * piece was taken. */
bool parallel_run(const struct parallel_work *work, size_t threads);

/* The processors that this process may use. */
size_t parallel_processors(void);

#endif
