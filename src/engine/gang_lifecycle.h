/* gang_lifecycle.h - the engine's state for a gang, shared by gang_lifecycle.c, wait_reasons.c and work.c */
#ifndef ENGINE_GANG_LIFECYCLE_H
#define ENGINE_GANG_LIFECYCLE_H

#include "engine/gangs.h"
#include "engine/workloads/controllers.h"

struct gang_lifecycle {
    struct gang_state state;
    index_vec workloads;
    bool admission_requested;
    bool has_gates; /* a controller has gated some of its pods */
    bool coupled;   /* the members do no work until the minimum is running */
    bool assembled;
    int32_t holders; /* how many controllers have yet to admit the gang */
    usec held_since;
    usec last_hold;   /* how long the last hold lasted */
    int32_t delayed;  /* how many of the pods still to be created were delayed by that hold */
    int32_t departed; /* members that started and are done; they count towards the minimum */
    const struct map *variants;

    usec wait_reason_since;
    uint32_t wait_reason; /* index in run.gang_waits, plus 1; 0 if there is no current reason */
    /* Indices into run.gang_waits.  Its periods since the gang was last held or admitted are from
     * `first_period` on, and those of its last hold are from `first_held` to `last_held`. */
    uint32_t first_period, first_held, last_held;
};

/* wait_reasons.c: end the gang's current wait reason.  Charge it with the time up to now, both for the gang
 * and for its withheld pods. */
void wait_reason_close(struct engine *engine, uint32_t gang);

/* Call these when a hold has begun, and when its last reason has been closed. */
void wait_reason_begin_hold(struct engine *engine, uint32_t gang);
void wait_reason_end_hold(struct engine *engine, uint32_t gang);

/* Count pods that the gang's last hold kept from being created. */
void wait_reason_count_delayed(struct engine *engine, const struct gang_lifecycle *gang, int32_t pods);

/* work.c: a pod's work advances from the pod's start, except while its gang is below its minimum. */
void work_inherit(struct engine *engine, uint32_t pod);
void work_start(struct engine *engine, uint32_t pod, usec since);
void work_stop(struct engine *engine, uint32_t pod); /* for a started pod that is no longer active */
void work_finish_run(struct engine *engine, bool settled);

static inline struct gang_lifecycle *gang_of_pod(const struct engine *engine, uint32_t pod)
{
    return &engine->gangs[pod_row(engine, pod)->member.gang];
}

#endif
