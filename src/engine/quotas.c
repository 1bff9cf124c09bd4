/* quotas.c - what the pods of each namespace use of its ResourceQuotas
 *
 * A pod counts from its creation until it has ended, or until its grace period has. */
#include "engine/refused_creators.h"
#include "model/quota.h"

struct quota_state {
    int64_t *used; /* by limit; NULL while the quota does not exist */
    uint32_t next; /* the next quota of the same namespace, or NONE */
    bool is_listed;
};

struct quotas {
    VEC(struct quota_state) states; /* by the quota's id */
    struct map first;               /* by namespace */
};

struct quotas *quotas_create(void)
{
    return NEW(struct quotas, 1);
}

void quotas_destroy(struct quotas *quotas)
{
    EACH (state, quotas->states)
        free(state->used);
    vec_release(quotas->states);
    map_release(&quotas->first);
    free(quotas);
}

void quota_change(struct engine *engine, const struct object *quota, bool put)
{
    struct quotas *quotas = engine->quotas;
    const struct cluster *cluster = engine->cluster;
    engine_publish(engine, (struct change){ .type = put ? CHANGE_PUT : CHANGE_DROP, .object = quota });
    vec_extend(quotas->states, (size_t)quota->id + 1);
    struct quota_state *state = vec_address(quotas->states, quota->id);
    if (!state->is_listed) {
        *state = (struct quota_state){ NULL, map_index(&quotas->first, quota->namespace), true };
        map_set_index(&quotas->first, quota->namespace, quota->id);
    }
    free(state->used);
    state->used = put ? NEW(int64_t, quota_spec_of(quota)->limits.len) : NULL;
    for (uint32_t pod = 0; put && pod < cluster->pods.len; pod++)
        if (engine->pod_states.at[pod].in_quotas)
            quota_count(cluster->catalog, quota, cluster->pods.at[pod].shape, 1, state->used);
    refused_creators_wake(engine, quota->namespace);
}

void quotas_count(struct engine *engine, uint32_t pod, bool counts)
{
    const struct quotas *quotas = engine->quotas;
    const struct cluster *cluster = engine->cluster;
    if (engine->pod_states.at[pod].in_quotas == counts)
        return;
    engine->pod_states.at[pod].in_quotas = counts;
    if (quotas->states.len == 0)
        return;
    const struct shape *shape = cluster->pods.at[pod].shape;
    bool covered = false;
    for (uint32_t id = map_index(&quotas->first, shape->namespace); id != NONE;
         id = quotas->states.at[id].next)
        if (quotas->states.at[id].used)
            covered |= quota_count(cluster->catalog, cluster->objects[KIND_RESOURCE_QUOTA][id], shape,
                                   counts ? 1 : -1, quotas->states.at[id].used);
    if (covered && !counts)
        refused_creators_wake(engine, shape->namespace);
}

const struct object *quotas_refusing(const struct engine *engine, const struct shape *shape, struct text *why)
{
    const struct quotas *quotas = engine->quotas;
    for (uint32_t id = map_index(&quotas->first, shape->namespace); id != NONE;
         id = quotas->states.at[id].next) {
        const struct object *quota = engine->cluster->objects[KIND_RESOURCE_QUOTA][id];
        if (quota && quota_refuses(engine->cluster->catalog, quota, quotas->states.at[id].used, shape, why))
            return quota;
    }
    return NULL;
}
