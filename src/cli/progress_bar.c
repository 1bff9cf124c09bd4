#include "cli/progress_bar.h"

#include <time.h>
#include <unistd.h>

#include "report/render/format.h"

static double clock_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static void draw(void *watcher, const char *activity, double fraction)
{
    struct progress_bar *bar = watcher;
    if (clock_seconds() < bar->next_draw)
        return;
    bar->next_draw = clock_seconds() + 0.1;
    bar->showing = true;
    fprintf(stderr, "\r%-10s ▕", activity);
    print_bar(stderr, fraction, 30);
    fprintf(stderr, "▏ %3.0f%%", 100 * fraction);
}

struct progress progress_bar_start(struct progress_bar *bar)
{
    *bar = (struct progress_bar){ clock_seconds() + 0.25, false };
    return (struct progress){ isatty(STDERR_FILENO) ? draw : NULL, bar };
}

void progress_bar_clear(const struct progress *progress)
{
    struct progress_bar *bar = progress->watcher;
    if (bar->showing)
        fprintf(stderr, "\r%50s\r", "");
    bar->showing = false;
}
