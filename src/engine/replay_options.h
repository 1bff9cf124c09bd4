/* replay_options.h - how a replay is to be run, apart from its policy */
#ifndef ENGINE_REPLAY_OPTIONS_H
#define ENGINE_REPLAY_OPTIONS_H

#include "base/progress.h"
#include "run/run.h"

/* Is shown the run so far, now and then, between turns of the clock.  A zeroed watcher is none. */
struct run_watcher {
    void (*on_progress)(void *context, const struct run *run);
    void *context;
};

struct replay_options {
    uint64_t seed;
    usec until;               /* NEVER to last until nothing more can change */
    bool reference;           /* no caches and no shortcuts */
    bool reschedule;          /* place afresh the pods that were found on a node */
    bool views_lag;           /* some scheduler will have a lag of its own */
    bool has_spare_processor; /* for a thread that prepares memory */
    struct progress progress;
    struct run_watcher watcher;
};

#endif
