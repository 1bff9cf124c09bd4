/* pod_states.c - what the engine keeps by pod, and for how long
 *
 * A run may make millions of pods, of which few exist at one time.  A pod's state is therefore removed after
 * its end.  Its origin and its checkpoint stay, but take no memory if they equal the blank ones. */
#include "engine/state_internal.h"

static const struct pod_state blank_state;
static const struct pod_origin first_template = { .task = NONE, .revision = 0, .place = NONE };
static const struct checkpoint no_checkpoint;

void pod_states_init(struct engine *engine)
{
    engine->pod_states = sparse_array_make(&blank_state, sizeof blank_state);
    engine->pod_origins = sparse_array_make(&first_template, sizeof first_template);
    engine->checkpoints = sparse_array_make(&no_checkpoint, sizeof no_checkpoint);
}

void pod_states_release(struct engine *engine)
{
    sparse_array_release(&engine->pod_states);
    sparse_array_release(&engine->pod_origins);
    sparse_array_release(&engine->checkpoints);
    vec_release(engine->ended_pods);
}

void pod_states_add(struct engine *engine, uint32_t pod, struct pod_origin origin)
{
    if (memcmp(&origin, &first_template, sizeof origin) != 0)
        *(struct pod_origin *)sparse_array_edit(&engine->pod_origins, pod, sizeof origin) = origin;
    pod_edit_state(engine, pod);
}

struct checkpoint pod_checkpoint(const struct engine *engine, uint32_t pod)
{
    const struct work *work = &pod_state(engine, pod)->work;
    if (sparse_array_has(&engine->pod_states, pod))
        return (struct checkpoint){ work->saved, work->restart };
    return *(const struct checkpoint *)sparse_array_get(&engine->checkpoints, pod, sizeof(struct checkpoint));
}

void pod_states_remove_ended(struct engine *engine)
{
    EACH (pod, engine->ended_pods) {
        struct checkpoint left = pod_checkpoint(engine, *pod);
        if (left.saved || left.restart)
            *(struct checkpoint *)sparse_array_edit(&engine->checkpoints, *pod, sizeof left) = left;
        sparse_array_remove(&engine->pod_states, *pod);
    }
    engine->ended_pods.len = 0;
}
