#include "engine/volumes.h"

#include "engine/state_internal.h"
#include "model/storage/binder.h"

/* Nothing is bound before the first pod, so that the order of the objects at the start does not matter. */
void volumes_bind_immediate(struct engine *engine)
{
    struct change binding;
    while (engine->run->pods.len && binder_next_immediate(engine->cluster, &binding))
        engine_publish(engine, binding);
}

void volumes_bind_for_pod(struct engine *engine, const struct shape *shape, uint32_t node)
{
    struct change binding;
    if (!shape->pvcs.len)
        return;
    volumes_bind_immediate(engine);
    while (binder_next_for_pod(engine->cluster, shape, node, &binding))
        engine_publish(engine, binding);
}

/* A scheduler that decided with all bindings in sight has VolumeBinding turned off, and would only choose the
 * same node again. */
bool volumes_were_taken(const struct engine *engine, uint32_t pod, uint32_t node)
{
    const struct shape *shape = engine->cluster->pods.at[pod].shape;
    if (!shape->spec->volumes || binder_allows(engine->cluster, shape, engine->cluster->nodes[node]))
        return false;
    usec lag = 0;
    EACH (informer, engine->informers)
        lag = MAX(lag, informer->scheduler ? informer->scheduler->lag : 0);
    usec seen =
        pod_row(engine, pod)->choice.decided - lag - setting_duration(&engine->run->settings, SET_CACHE_LAG);
    for (size_t i = engine->run->changes.len; i-- > 0 && engine->run->changes.at[i].time >= seen;)
        if (change_is_storage(&engine->run->changes.at[i].change))
            return true;
    return false;
}
