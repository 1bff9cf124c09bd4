#include "cli/progress_bar.h"

#include <time.h>
#include <unistd.h>

#include "report/render/capture.h"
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
    struct capture filled;
    print_bar(capture_open(&filled), fraction, 30);
    char *text = capture_close(&filled);
    /* stderr would not pass the carriage return: see safe_streams.h. */
    dprintf(STDERR_FILENO, "\r%-10s ▕%s▏ %3.0f%%", activity, text, 100 * fraction);
    free(text);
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
        dprintf(STDERR_FILENO, "\r%50s\r", "");
    bar->showing = false;
}
