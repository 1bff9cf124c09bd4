/* phases.h - what a pod's or a Job's phase says about its progress */
#ifndef INPUT_OBJECTS_PHASES_H
#define INPUT_OBJECTS_PHASES_H

#include "base/text.h"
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

/* Whether the kubelet's reason for a waiting container means that it keeps failing to run. */
static inline bool is_failure_to_run(const char *reason)
{
    return is_one_of(reason,
                     "CrashLoopBackOff ImagePullBackOff ErrImagePull ErrImageNeverPull InvalidImageName "
                     "CreateContainerConfigError CreateContainerError RunContainerError");
}

#endif
