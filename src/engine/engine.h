/* engine.h - replay a trace's demand through schedulers, on a virtual clock
 *
 * The same trace, schedulers, settings and seed give the same run on any machine.  The trace is only read. */
#ifndef ENGINE_ENGINE_H
#define ENGINE_ENGINE_H

#include "base/progress.h"
#include "engine/scheduler.h"

/* Is shown the run so far, now and then, between turns of the clock.  A zeroed watcher is none. */
struct run_watcher {
    void (*look)(void *context, const struct run *run);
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

struct engine *engine_create(const struct trace *trace, const struct settings *settings,
                             const struct replay_options *options);

/* A pod goes to the first scheduler that takes it. */
void engine_add_scheduler(struct engine *engine, struct scheduler *scheduler);

/* Run to the end, and destroy the engine and its schedulers.  The caller owns the run. */
struct run *engine_replay(struct engine *engine);

#endif
