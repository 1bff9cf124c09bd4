/* scheduler.h - a controller that places pods
 *
 * A scheduler builds its own view of the cluster from the changes that it observes.  It acts by asking the
 * engine for bindings and preemptions at a later instant.  The engine never calls back into the scheduler
 * during such a request. */
#ifndef ENGINE_SCHEDULER_H
#define ENGINE_SCHEDULER_H

#include "engine/controller.h"

/* A scheduler's `finish` must account for the waits of the pods that it has not placed. */
struct scheduler {
    struct controller controller;

    /* Whether this scheduler is responsible for pods of this shape. */
    bool (*takes)(const struct scheduler *self, const struct shape *shape);

    /* Optional.  Called when a change to the cluster has not reached the view.  The change will arrive after
     * `lag`, or at the next resync if `lag` is NEVER. */
    void (*fall_behind)(struct scheduler *self, usec lag);

    bool faulty;                  /* the `faults` and `cures` settings apply to this scheduler */
    usec lag;                     /* how far the view lags, in addition to faults.cacheLag */
    struct cluster *watched_view; /* may be NULL; the engine only reserves and prefetches its memory */
};

/* Bind the pod at `when`.  If the node is NONE or has been removed by then, the binding fails and the
 * scheduler observes CHANGE_POD_UNBOUND. */
void engine_bind(struct engine *engine, uint32_t pod, uint32_t node, struct choice choice, usec when);

/* Make the pod's next binding take the devices that it has in the scheduler's view. */
void engine_assume_devices(struct engine *engine, const struct cluster *view, uint32_t pod);

void engine_preempt(struct engine *engine, uint32_t victim, uint32_t preemptor, usec when);
void engine_reclaim(struct engine *engine, uint32_t victim, uint32_t reclaimer, usec when);

/* Before this instant, only the caller's own `wake` is due, so it may do that work in advance.  The present
 * instant if the run may end for lack of work. */
usec engine_quiet_until(struct engine *engine, const struct controller *caller);

/* Record, for `explain`, a change that a scheduler has made to its own view, such as a nomination. */
void engine_record(struct engine *engine, const struct change *change);

#endif
