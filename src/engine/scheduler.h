/* scheduler.h - a controller that places pods
 *
 * A scheduler keeps a view of the cluster from the changes that it is shown, and acts by asking the engine
 * for bindings and preemptions at a later instant.  The engine never calls it from inside one of those
 * requests. */
#ifndef ENGINE_SCHEDULER_H
#define ENGINE_SCHEDULER_H

#include "engine/controller.h"

/* A scheduler's `finish` accounts for the waits of the pods that it has not placed. */
struct scheduler {
    struct controller controller;

    /* Whether pods of this shape are its to place. */
    bool (*takes)(const struct scheduler *self, const struct shape *shape);

    /* Optional.  The cluster has changed and the view has not: for `lag`, or with NEVER, until a resync. */
    void (*fall_behind)(struct scheduler *self, usec lag);

    bool faulty;                  /* the run's faults and mitigations apply to it */
    usec lag;                     /* of its view, besides any fault's */
    struct cluster *watched_view; /* or NULL; the engine only reserves and prefetches its memory */
};

/* The binding fails, and the scheduler is shown so, if the node is NONE or has gone by then. */
void engine_bind(struct engine *engine, uint32_t pod, uint32_t node, struct choice choice, usec when);

void engine_preempt(struct engine *engine, uint32_t victim, uint32_t preemptor, usec when);
void engine_reclaim(struct engine *engine, uint32_t victim, uint32_t reclaimer, usec when);

/* Keep a change that a scheduler has made to its own view, such as a nomination, for `explain`. */
void engine_record(struct engine *engine, const struct change *change);

#endif
