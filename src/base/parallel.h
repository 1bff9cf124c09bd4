/* parallel.h - run independent pieces of work on several threads, and take their results in order
 *
 * Because results are taken in order, the outcome does not depend on the number of threads.  At most two
 * results for each thread are waiting to be taken at any time. */
#ifndef BASE_PARALLEL_H
#define BASE_PARALLEL_H

#include <stdbool.h>
#include <stddef.h>

struct parallel_work {
    size_t count;
    void *context;
    /* Do one piece of work.  It is called on any thread, concurrently with other calls of `make` and
     * `take`. */
    void (*make)(void *context, size_t index);
    /* Use the result of one piece.  It is called on any thread, one call at a time, in order of index.  After
     * it returns false, no more pieces are started or taken, and the caller releases the results that are
     * left. */
    bool (*take)(void *context, size_t index);
};

/* The calling thread counts as one of the `threads`.  Fewer are used if the system cannot create that many.
 * Return false if `take` stopped the work. */
bool parallel_run(const struct parallel_work *work, size_t threads);

/* The number of processors that this process may use. */
size_t parallel_processors(void);

#endif
