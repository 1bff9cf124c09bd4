/* gangs.h - the engine's functions on gangs, for schedulers and admission systems
 *
 * Before a gang's first pod exists, the engine asks every controller to admit the gang (see `admit_gang` in
 * controller.h).  While a gang is held, its workload creates no pods, and any pods that arrive regardless are
 * hidden from every scheduler.  The members' work advances only while the gang's minimum number of members is
 * running or has succeeded. */
#ifndef ENGINE_GANGS_H
#define ENGINE_GANGS_H

#include "engine/controller.h"

/* A gang's true state, which a scheduler's view may lag behind. */
struct gang_state {
    index_vec pods;           /* pods that have not ended, in no particular order */
    int32_t pending, running; /* unbound pods and started pods, without terminating ones */
    int32_t ready, succeeded, failed;
    bool held;
};

const struct gang_state *engine_gang(const struct engine *engine, uint32_t gang);

/* Admit a held gang at `when`.  `variants` maps the id of a shape to the shape that the gang's pods get
 * instead.  It may be NULL, and must last as long as the run. */
void engine_admit(struct engine *engine, uint32_t gang, const struct map *variants, usec when);

/* Hold an admitted gang again, and evict all its pods.  Its Job does not count these evictions as
 * failures. */
void engine_suspend(struct engine *engine, uint32_t gang, enum removal removal, usec when);

/* Let the schedulers see a pod that `gates_pod` hid, with this shape.  The pod has waited for `reason`. */
void engine_ungate(struct engine *engine, uint32_t pod, const struct shape *shape, struct reason reason);

/* Set the reason why the gang waits.  It applies until the next call, or until the gang is admitted or has no
 * pod left to place.  `message` gives the amounts for `explain` to print, and is copied.  The scheduler must
 * still account for the waits of the gang's pods, except while the gang is held.  A new period begins
 * unless only the message's amounts have changed. */
void engine_set_gang_wait_reason(struct engine *engine, uint32_t gang, struct reason reason,
                                 const char *message);

/* The same, for a message that gives the cause in its first `cause_length` bytes, and then quotes what the
 * real scheduler would report.  Lessons leave the quotation out. */
void engine_set_quoted_wait_reason(struct engine *engine, uint32_t gang, struct reason reason,
                                   const char *message, size_t cause_length);

/* Every scheduler's `finish` calls this, once it has accounted for its pods' waits.  The last call divides
 * the waits of all schedulers as run/shared_room.h describes. */
void engine_finish_waits(struct engine *engine, const struct controller *scheduler);

/* Record how much of a resource a queue is entitled to from now on, in the resource's own units.  Repeating
 * the same amount is cheap. */
void engine_entitle(struct engine *engine, sym queue, uint32_t resource, double amount);

#endif
