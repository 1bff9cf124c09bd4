/* gang_lifecycle.h - a gang inside the engine, for gangs.c, verdicts.c and work.c */
#ifndef ENGINE_GANG_LIFECYCLE_H
#define ENGINE_GANG_LIFECYCLE_H

#include "engine/gangs.h"
#include "engine/workloads/controllers.h"

struct gang_lifecycle {
    struct gang_state state;
    index_vec workloads;
    bool admission_requested;
    int32_t holders; /* the schedulers that have yet to admit it */
    usec held_since;
    usec last_hold;  /* how long that lasted */
    int32_t delayed; /* how many of its next pods that hold kept from existing */
    const struct map *variants;

    uint32_t wait_reason; /* in the run, plus 1; 0 while none stands */
    usec wait_reason_since;

    bool coupled;     /* its members wait for one another */
    int32_t departed; /* members that started and are done, which count towards its minimum */
    bool assembled;
};

/* verdicts.c: charge the time up to now to the verdict that stands, and with it the wait of withheld pods. */
void wait_reason_close(struct engine *engine, uint32_t gang);

/* work.c: a pod's work, which advances from its start unless its gang is incomplete. */
void work_inherit(struct engine *engine, uint32_t pod);
void work_start(struct engine *engine, uint32_t pod, usec since);
void work_stop(struct engine *engine, uint32_t pod); /* it has started, and is no longer active */
void work_finish_run(struct engine *engine, bool settled);

static inline struct gang_lifecycle *gang_of_pod(const struct engine *engine, uint32_t pod)
{
    return &engine->gangs[pod_row(engine, pod)->member.gang];
}

#endif
