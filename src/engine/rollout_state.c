#include "engine/rollout_state.h"

#include "engine/state_internal.h"

struct rollout_state engine_rollout_state(const struct engine *engine, uint32_t pod)
{
    const struct pod_state *state = &engine->pod_states.at[pod];
    return (struct rollout_state){ state->revision, state->place, state->available };
}
