/* gangs.h - what schedulers and admission systems ask of the engine about gangs
 *
 * A gang is offered to every controller before its first pod exists (see `admit_gang` in controller.h). While
 * it is held, its controller makes no pods, and pods that come anyway are kept from every scheduler's view.
 * Its members' work advances only while its minimum is running or has succeeded. */
#ifndef ENGINE_GANGS_H
#define ENGINE_GANGS_H

#include "engine/controller.h"

/* As it truly stands. */
struct gang_state {
    index_vec pods;           /* those that have not ended, in no set order */
    int32_t pending, running; /* of those that are not stopping: unbound, and started */
    int32_t succeeded, failed;
    bool held;
};

const struct gang_state *engine_gang(const struct engine *engine, uint32_t gang);

/* Let a held gang have its pods.  `variants` may be NULL, and must last for the run: it maps the id of a
 * shape to the shape that such pods get instead. */
void engine_admit(struct engine *engine, uint32_t gang, const struct map *variants, usec when);

/* Hold an admitted gang again and evict all its pods, which its Job does not count as failures. */
void engine_suspend(struct engine *engine, uint32_t gang, enum removal removal, usec when);

/* Why the gang waits, from now until the next verdict or until it is admitted or has no pod left to place.
 * `message` gives the amounts, and is copied; `explain` prints it.  The waits of its pods are the scheduler's
 * to account for, except while it is held. */
void engine_set_gang_wait_reason(struct engine *engine, uint32_t gang, struct reason reason,
                                 const char *message);

/* What a queue is entitled to from now on, in the resource's own units.  Saying the same again costs little.
 */
void engine_entitle(struct engine *engine, sym queue, uint32_t resource, double amount);

#endif
