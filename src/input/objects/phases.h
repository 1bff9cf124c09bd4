/* phases.h - what a pod's or a Job's phase says about its progress */
#ifndef INPUT_OBJECTS_PHASES_H
#define INPUT_OBJECTS_PHASES_H

#include "model/write.h"

static inline bool phase_has_ended(enum phase phase)
{
    return phase == PHASE_SUCCEEDED || phase == PHASE_FAILED;
}

/* Also true once it has ended. */
static inline bool phase_has_started(enum phase phase)
{
    return phase == PHASE_RUNNING || phase_has_ended(phase);
}

#endif
