/* quotas.c - keeps the usage of ResourceQuotas up to date
 *
 * A pod counts from its creation until it has ended, or until its grace period has. */
#include "engine/refused_creators.h"

void quota_change(struct engine *engine, const struct object *quota, bool put)
{
    const struct cluster *cluster = engine->cluster;
    engine_publish(engine, (struct change){ .type = put ? CHANGE_PUT : CHANGE_DROP, .object = quota });
    int64_t *used = quota_accounts_set(&engine->quota_accounts, quota, put);
    for (uint32_t pod = 0; put && pod < cluster->pods.len; pod++)
        if (pod_state(engine, pod)->in_quotas)
            quota_count(cluster->catalog, quota, cluster_pod(cluster, pod)->shape, 1, used);
    refused_creators_wake(engine, quota->namespace);
}

void quotas_count(struct engine *engine, uint32_t pod, bool counts)
{
    if (pod_state(engine, pod)->in_quotas == counts)
        return;
    pod_edit_state(engine, pod)->in_quotas = counts;
    if (engine->quota_accounts.all.len == 0)
        return;
    const struct shape *shape = cluster_pod(engine->cluster, pod)->shape;
    if (quota_accounts_count(&engine->quota_accounts, engine->cluster->catalog, shape, counts ? 1 : -1) &&
        !counts)
        refused_creators_wake(engine, shape->namespace);
}
