#include "engine/volumes.h"

#include "engine/state_internal.h"
#include "model/storage/binder.h"
#include "model/storage/omissions.h"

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
    const struct shape *shape = cluster_pod(engine->cluster, pod)->shape;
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

static bool has_started_with_claim(const struct engine *engine, uint32_t pod, uint32_t claim)
{
    EACH (own, pod_row(engine, pod)->shape->pvcs)
        if (*own == claim)
            return pod_row(engine, pod)->started != NEVER;
    return false;
}

static bool is_used_on_silent_node(const struct engine *engine, uint32_t claim)
{
    EACH (slot, engine->silent_nodes) {
        if (!slot->value)
            continue;
        EACH (pod, engine->cluster->pods_on_node[slot->key])
            if (has_started_with_claim(engine, *pod, claim))
                return true;
    }
    return false;
}

bool volumes_are_held_by_silent_node(const struct engine *engine, uint32_t pod)
{
    if (!engine->silent_nodes.count)
        return false;
    EACH (id, pod_row(engine, pod)->shape->pvcs) {
        struct claim claim = cluster_claim(engine->cluster, *id);
        if (claim_users(engine->cluster, *id) > 1 && claim_attaches_to_one_node(engine->cluster, &claim) &&
            is_used_on_silent_node(engine, *id))
            return true;
    }
    return false;
}
