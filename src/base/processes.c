#include "base/processes.h"

#include <errno.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

struct running {
    pid_t pid;
    int output;
};

/* Return whether the child ended well. */
static bool collect(struct running child, struct text *output)
{
    char block[1 << 16];
    int status = 0;
    text_reset(output);
    for (ssize_t size; (size = read(child.output, block, sizeof block)) > 0;)
        text_append(output, block, (size_t)size);
    close(child.output);
    return waitpid(child.pid, &status, 0) == child.pid && WIFEXITED(status) && WEXITSTATUS(status) == 0;
}

static enum fork_result start(struct running *running, struct child_process *child, struct error *err)
{
    int ends[2];
    if (pipe(ends))
        return error_set(err, "cannot start a process: %s; give a smaller -j", strerror(errno));
    pid_t pid = fork();
    int cause = errno;
    close(ends[pid != 0]);
    *running = (struct running){ pid, ends[0] };
    child->output = ends[1];
    if (pid >= 0)
        return pid ? FORK_IN_PARENT : FORK_IN_CHILD;
    close(ends[0]);
    return error_set(err, "cannot start a process: %s; give a smaller -j", strerror(cause));
}

enum fork_result processes_fork(const struct process_work *work, struct child_process *child,
                                struct error *err)
{
    size_t at_once = MAX(1, work->at_once);
    struct running *running = NEW(struct running, at_once);
    struct text output = { 0 };
    enum fork_result result = FORK_IN_PARENT;
    size_t begun = 0;
    size_t taken = 0;
    signal(SIGCHLD, SIG_DFL); /* if the caller's parent ignores it, waitpid learns no status */
    while (result == FORK_IN_PARENT && taken < work->count) {
        if (begun < MIN(work->count, taken + at_once)) {
            child->index = begun;
            result = start(&running[begun % at_once], child, err);
            begun += result == FORK_IN_PARENT;
        } else if (!collect(running[taken++ % at_once], &output)) {
            result = error_set(err, "a process ended early, perhaps for lack of memory; give a smaller -j");
        } else if (work->take(work->context, taken - 1, &output, err)) {
            result = FORK_FAILED;
        }
    }
    for (; result == FORK_FAILED && taken < begun; taken++) {
        kill(running[taken % at_once].pid, SIGKILL);
        collect(running[taken % at_once], &output);
    }
    free(running);
    text_release(&output);
    return result;
}

void process_exit(const struct child_process *child, const struct text *output)
{
    size_t sent = 0;
    for (ssize_t size;
         sent < output->len && (size = write(child->output, output->at + sent, output->len - sent)) > 0;)
        sent += (size_t)size;
    _exit(sent < output->len);
}
