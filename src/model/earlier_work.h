/* earlier_work.h - how far the jobs and the pods of a scenario had got at one instant
 *
 * A log shows this itself.  For manifests and job logs it takes a run up to that instant. */
#ifndef MODEL_EARLIER_WORK_H
#define MODEL_EARLIER_WORK_H

#include "base/duration.h"
#include "base/symbols.h"
#include "base/vec.h"
#include "model/kind.h"

struct placed_pod {
    sym node;    /* empty if a job log does not say */
    usec worked; /* how much of its run time has passed */
};

/* A job, or a pod without an owner. */
struct earlier_work {
    enum kind kind;
    sym namespace, name;
    bool finished;
    int32_t succeeded; /* pods */
    VEC(struct placed_pod) placed;
};

struct earlier_state {
    VEC(struct earlier_work) works; /* if a name is used again, the latest comes last */
    int64_t rollouts;               /* Deployments that had pods of two revisions */
    bool recorded;                  /* the state comes from the input's own start and end times */
};

static inline void earlier_state_release(struct earlier_state *state)
{
    EACH (work, state->works)
        vec_release(work->placed);
    vec_release(state->works);
}

#endif
