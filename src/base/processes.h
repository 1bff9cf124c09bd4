/* processes.h - continue from one point in several processes, and collect what each has to say
 *
 * This is for work that shares a state too large to build again or to copy.  No other thread may be running.
 */
#ifndef BASE_PROCESSES_H
#define BASE_PROCESSES_H

#include "base/text.h"

struct process_work {
    size_t count, at_once;
    void *context;
    /* Called in the parent, in order of index, with all that the child wrote.  Return 0, or -1 with err set.
     */
    int (*take)(void *context, size_t index, const struct text *output, struct error *err);
};

struct child_process {
    size_t index;
    int output;
};

enum fork_result { FORK_FAILED = -1, FORK_IN_PARENT, FORK_IN_CHILD };

/* Fork `count` children.  In each, this returns at once with `child` filled in, and the caller must end with
 * process_exit.  In the parent it returns when all have ended, or when one has failed, with err set. */
enum fork_result processes_fork(const struct process_work *work, struct child_process *child,
                                struct error *err);

/* Send the output to the parent and end, without flushing any stream or freeing anything. */
_Noreturn void process_exit(const struct child_process *child, const struct text *output);

#endif
