#include "run/claimed_gpus.h"

#include "model/cluster.h"
#include "model/devices/claims.h"
#include "model/devices/gpu_devices.h"
#include "model/gpus.h"

struct claimed_gpus {
    struct cluster *cluster; /* has every node and every object about devices that the run ever had */
    struct gpu_devices gpus;
    struct map users;         /* by the id of a ResourceClaim: the pods that name it, less replacements */
    struct pod_claims claims; /* scratch */
};

struct claimed_gpus *claimed_gpus_create(const struct run *run)
{
    if (!catalog_count(run->catalog, KIND_RESOURCE_SLICE))
        return NULL;
    struct claimed_gpus *claimed = NEW(struct claimed_gpus, 1);
    claimed->cluster = cluster_create(run->catalog, run->trace->demand.pvcs.at, TOPOLOGY_COUNTS_NONE);
    EACH (logged, run->changes) {
        const struct change *change = &logged->change;
        if (change->type == CHANGE_PUT &&
            (change_node(change) || kind_is_about_devices(change->object->kind)))
            cluster_apply(claimed->cluster, change);
    }
    claimed->gpus = gpu_devices_count(claimed->cluster);
    EACH (pod, run->pods) {
        if (!pod->shape || pod->extras->replaces != NONE)
            continue;
        pod_claims_resolve(&claimed->claims, claimed->cluster, pod->shape);
        EACH (claim, claimed->claims.claims)
            map_add(&claimed->users, claim->id, claim->id != NONE);
    }
    return claimed;
}

void claimed_gpus_destroy(struct claimed_gpus *claimed)
{
    if (!claimed)
        return;
    pod_claims_release(&claimed->claims);
    map_release(&claimed->users);
    gpu_devices_release(&claimed->gpus);
    cluster_destroy(claimed->cluster);
    free(claimed);
}

int64_t claimed_gpus_on_node(const struct claimed_gpus *claimed, uint32_t node)
{
    return claimed && node < claimed->cluster->node_slots ? claimed->gpus.on_node[node] * WHOLE_GPU : 0;
}

int64_t claimed_gpus_of_pod(struct claimed_gpus *claimed, const struct shape *shape)
{
    if (!claimed)
        return 0;
    int64_t need = 0;
    pod_claims_resolve(&claimed->claims, claimed->cluster, shape);
    EACH (claim, claimed->claims.claims)
        need += gpus_in_claim(&claimed->gpus, claim->spec) * WHOLE_GPU /
                MAX(1, map_get(&claimed->users, claim->id));
    return need;
}
