#include "engine/rollout_state.h"

#include "engine/state_internal.h"

struct rollout_state engine_rollout_state(const struct engine *engine, uint32_t pod)
{
    const struct pod_origin *origin = pod_origin(engine, pod);
    return (struct rollout_state){ origin->revision, origin->place, pod_state(engine, pod)->available };
}
