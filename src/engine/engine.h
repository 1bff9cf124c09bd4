/* engine.h - replay a trace's demand through schedulers, on a virtual clock
 *
 * The same trace, schedulers, settings and seed give the same run on any machine.  The trace is only read. */
#ifndef ENGINE_ENGINE_H
#define ENGINE_ENGINE_H

#include "engine/replay_options.h"
#include "engine/scheduler.h"

struct engine *engine_create(const struct trace *trace, const struct settings *settings,
                             const struct replay_options *options);

/* Controllers observe changes, and are woken, in the order in which they were added.  A pod goes to the first
 * scheduler that takes it. */
void engine_add_controller(struct engine *engine, struct controller *controller);
void engine_add_scheduler(struct engine *engine, struct scheduler *scheduler);

/* Run to the end, and destroy the engine and its controllers.  The caller owns the run. */
struct run *engine_replay(struct engine *engine);

#endif
