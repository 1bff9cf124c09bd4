/* refused_creators.h - the controllers and clients whose pods the API server has refused: when they
 * retry, and how long their pods have been missing
 *
 * A creator retries after a delay that doubles with each failed attempt.  Freed quota does not make it retry
 * sooner. Retries that are bound to fail are not simulated, so that a run can end; they are counted up when a
 * retry may succeed. */
#ifndef ENGINE_REFUSED_CREATORS_H
#define ENGINE_REFUSED_CREATORS_H

#include "engine/state_internal.h"

struct retry_rules {
    usec first_delay, longest_delay; /* a `first_delay` of NEVER means no retries */
    /* How long the controller waits after a change to its pods before it syncs.  If it does wait, that sync
     * takes the place of a later retry. */
    usec event_delay;
};

/* A workload's controller, or whoever creates one task's pod. */
struct creator {
    uint32_t workload, task; /* `task` is NONE for a controller */
    uint32_t gang;
    sym namespace;
    const struct retry_rules *rules;
    void (*attempt)(struct engine *engine, uint32_t task_or_workload); /* makes a retry */
};

struct refused_creators *refused_creators_create(void);
void refused_creators_finish(struct engine *engine); /* also frees them */
void refused_creators_handle(struct engine *engine, struct event event);

/* A retry in this namespace may now succeed. */
void refused_creators_wake(struct engine *engine, sym namespace);

/* Every creator that lacks pods retries, without waiting for its delay. */
void refused_creators_retry_now(struct engine *engine);

/* In pod_admission.c.  Ask LimitRanges, ResourceQuotas and controllers, and call creator_refuse if one
 * refuses. */
bool pod_is_admitted(struct engine *engine, const struct creator *creator, const struct shape *shape);

/* The steps of one attempt, such as a sync.  `missing` is the number of pods that a refusal kept it from
 * creating; 0 ends the creator's back-off. */
void creator_begin_attempt(struct engine *engine, const struct creator *creator);
void creator_refuse(struct engine *engine, const struct creator *creator, struct reason reason,
                    const char *message);
void creator_count_created(struct engine *engine, const struct creator *creator, uint32_t pod);
void creator_end_attempt(struct engine *engine, const struct creator *creator, int32_t missing);

#endif
