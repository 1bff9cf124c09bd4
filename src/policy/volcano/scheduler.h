/* scheduler.h - Volcano as one of the engine's schedulers */
#ifndef POLICY_VOLCANO_SCHEDULER_H
#define POLICY_VOLCANO_SCHEDULER_H

#include "policy/volcano/setup.h"

/* The engine owns the result, and destroys it. */
struct scheduler *volcano_scheduler_create(const struct volcano *volcano, const struct policy *policy,
                                           struct engine *engine, bool reference);

#endif
