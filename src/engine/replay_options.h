/* replay_options.h - the options of a replay, other than its policy */
#ifndef ENGINE_REPLAY_OPTIONS_H
#define ENGINE_REPLAY_OPTIONS_H

#include "base/progress.h"
#include "run/run.h"

/* A callback that periodically receives the run so far, between events.  If it is zeroed, nothing is
 * called. */
struct run_watcher {
    void (*on_progress)(void *context, const struct run *run);
    void *context;
};

struct engine;

/* Adds the caller's own controllers to a run, after the policy's.  If it is zeroed, nothing is called. */
struct run_extension {
    void (*join)(void *context, struct engine *engine);
    void *context;
};

struct replay_options {
    uint64_t seed;
    usec until;               /* NEVER to run until nothing more can change */
    bool reference;           /* no caches and no shortcuts */
    bool reschedule;          /* schedule again the pods that were already on a node */
    bool views_lag;           /* some scheduler has its own cacheLag */
    bool has_spare_processor; /* a second thread may prefault memory */
    bool may_lack_pods;       /* a run without pods is no error */
    struct progress progress;
    struct run_watcher watcher;
    struct run_extension extension;
};

#endif
