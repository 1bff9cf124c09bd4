/* scheduler.h - all that the engine and a scheduler know of each other
 *
 * A scheduler keeps a view of the cluster from the changes that it is shown, and acts by asking the engine
 * for bindings and preemptions at a later instant.  The engine never calls it from inside one of those
 * requests. */
#ifndef ENGINE_SCHEDULER_H
#define ENGINE_SCHEDULER_H

#include "model/cluster.h"
#include "run/run.h"

struct engine;

struct scheduler {
    const struct scheduler_ops *ops;
    /* When it next wants `wake`; NEVER if only a change can give it something to do.  It is woken after
     * everything else that happens at that instant, and waking alone does not keep a run going. */
    usec wake_at;
    bool faulty;                  /* the run's faults and cures apply to it */
    usec lag;                     /* of its view, besides any fault's */
    struct cluster *watched_view; /* or NULL; the engine only reserves and prefetches its memory */
};

struct scheduler_ops {
    /* Whether pods of this shape are its to place. */
    bool (*takes)(const struct scheduler *self, const struct shape *shape);

    /* The admission hook; both may be NULL.  A gang is offered before its first pod exists, and is held until
     * engine_admit if the answer is true.  It is dismissed when it has no pod left and will make none.  One
     * that gets another pod after all is offered again. */
    bool (*offer)(struct scheduler *self, uint32_t gang);
    void (*dismiss)(struct scheduler *self, uint32_t gang);

    /* May be NULL.  Whether a step of the demand is left out, as this scheduler decides such things itself.
     */
    bool (*overrules)(struct scheduler *self, const struct step *step);

    void (*observe)(struct scheduler *self, const struct change *change);

    /* The cluster has changed and its view has not: for `lag`, or with NEVER, until some resync.  Only
     * a scheduler that is not faulty may leave it NULL. */
    void (*fall_behind)(struct scheduler *self, usec lag);

    void (*wake)(struct scheduler *self);

    /* Whether being woken would ever change anything, if nothing else happened. */
    bool (*has_work)(struct scheduler *self);

    /* The run has ended: account for the pods that still wait. */
    void (*finish)(struct scheduler *self);

    void (*destroy)(struct scheduler *self);
};

usec engine_now(const struct engine *engine);

/* The run so far, for its settings and seed, its notes, and the causes of waits. */
struct run *engine_run(struct engine *engine);

/* The true cluster.  A scheduler may make trials in it, to learn what its stale view costs, and nothing more.
 */
struct cluster *engine_truth(struct engine *engine);

/* The binding fails, and the scheduler is shown so, if the node is NONE or has gone by then. */
void engine_bind(struct engine *engine, uint32_t pod, uint32_t node, struct choice choice, usec when);

void engine_preempt(struct engine *engine, uint32_t victim, uint32_t preemptor, usec when);
void engine_reclaim(struct engine *engine, uint32_t victim, uint32_t reclaimer, usec when);

/* Keep a change that a scheduler has made to its own view, such as a nomination, for `explain`. */
void engine_record(struct engine *engine, const struct change *change);

#endif
