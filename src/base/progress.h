/* progress.h - a callback through which a slow operation reports its progress */
#ifndef BASE_PROGRESS_H
#define BASE_PROGRESS_H

/* A zeroed struct discards the reports. */
struct progress {
    void (*report)(void *watcher, const char *activity, double fraction);
    void *watcher;
};

static inline void progress_report(const struct progress *progress, const char *activity, double fraction)
{
    if (progress->report)
        progress->report(progress->watcher, activity, fraction);
}

#endif
