/* rollout_state.h - what a workload's controller knows of a pod, and a run's rows do not show */
#ifndef ENGINE_ROLLOUT_STATE_H
#define ENGINE_ROLLOUT_STATE_H

#include "engine/controller.h"

struct rollout_state {
    uint32_t revision; /* an index into its workload's revisions */
    uint32_t place;    /* a DaemonSet pod's node, a StatefulSet pod's ordinal, or NONE */
    bool available;    /* it has been ready for its workload's minReadySeconds, and still is */
};

struct rollout_state engine_rollout_state(const struct engine *engine, uint32_t pod);

#endif
