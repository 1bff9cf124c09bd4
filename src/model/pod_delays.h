/* pod_delays.h - how long a pod takes to start, to become ready and to stop */
#ifndef MODEL_POD_DELAYS_H
#define MODEL_POD_DELAYS_H

#include "base/duration.h"

enum pod_delay {
    DELAY_START, /* from the binding until the main containers run */
    DELAY_READY, /* from the start until the pod is Ready */
    DELAY_STOP,  /* from the deletion until the pod is gone, if its grace period allows */
    POD_DELAYS
};

#define UNKNOWN_DELAY ((usec)-1)

/* The terminationGracePeriodSeconds of a pod that states none. */
#define DEFAULT_GRACE (30 * SECOND)

/* Each is a duration or UNKNOWN_DELAY.  A pod that never starts, or never becomes ready, has NEVER. */
struct pod_delays {
    usec of[POD_DELAYS];
};

/* The annotation that states a delay. */
static inline const char *pod_delay_annotation(enum pod_delay delay)
{
    static const char *const keys[POD_DELAYS] = { "podsim/start-delay", "podsim/ready-delay",
                                                  "podsim/stop-delay" };
    return keys[delay];
}

#endif
