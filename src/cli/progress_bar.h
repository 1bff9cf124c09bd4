/* progress_bar.h - a bar on standard error, if that is a terminal and the work turns out to be long */
#ifndef CLI_PROGRESS_BAR_H
#define CLI_PROGRESS_BAR_H

#include <stdbool.h>

#include "base/progress.h"

struct progress_bar {
    double next_draw; /* by the monotonic clock */
    bool showing;
};

struct progress progress_bar_start(struct progress_bar *bar);

/* Call it before printing anything else. */
void progress_bar_clear(const struct progress *progress);

#endif
