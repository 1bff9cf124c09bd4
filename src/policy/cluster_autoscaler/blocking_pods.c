/* blocking_pods.c - the pods that the autoscaler will not evict, which prevent the removal of their nodes */
#include "base/text.h"
#include "model/selection/selecting_objects.h"
#include "policy/cluster_autoscaler/autoscaler.h"
#include "policy/cluster_autoscaler/declaration.h"
#include "whatif/node_pins.h"

static bool has_known_controller(const struct trace *trace, const struct run_pod *pod)
{
    const struct workload *owner = &trace->demand.workloads.at[pod->workload];
    return kind_is_workload(owner->kind) ||
           is_one_of(catalog_text(&trace->catalog, workload_pod_owner_kind(owner)), "Job StatefulSet");
}

void count_disruption(const struct autoscaler *autoscaler, uint32_t pod, struct map *disruptions)
{
    const struct cluster *cluster = autoscaler->snapshot.cluster;
    object_ids pdbs = pdbs_selecting(cluster, cluster->pods.at[pod].shape);
    EACH (id, pdbs)
        map_add(disruptions, *id, 1);
}

/* Unlike the Eviction API, the autoscaler makes no exception for a pod that is not ready. */
static bool has_spent_budget(const struct cluster *cluster, const struct shape *shape,
                             const struct map *disruptions)
{
    object_ids pdbs = pdbs_selecting(cluster, shape);
    EACH (id, pdbs)
        if (cluster->allowance[*id] <= map_get(disruptions, *id))
            return true;
    return false;
}

/* When a pod in kube-system becomes old enough to be moved without a PodDisruptionBudget, or NEVER. */
static usec system_pod_moves_from(const struct autoscaler *autoscaler, uint32_t pod)
{
    const struct settings *settings = &autoscaler->run->settings;
    bool has_timeout = release_has(settings_release(settings), FEATURE_OLD_SYSTEM_PODS_MOVE) ||
                       own_origin(settings, &system_pod_timeout_setting) != FROM_DEFAULT;
    return has_timeout
               ? stated_creation(autoscaler, pod) + own_duration(settings, &system_pod_timeout_setting)
               : NEVER;
}

const char *pod_blocks_scale_down(const struct autoscaler *autoscaler, uint32_t pod,
                                  const struct map *disruptions, bool *expires)
{
    const struct trace *trace = autoscaler->run->trace;
    const struct settings *settings = &autoscaler->run->settings;
    const struct cluster *cluster = autoscaler->snapshot.cluster;
    const struct run_pod *row = &autoscaler->run->pods.at[pod];
    const struct shape *shape = cluster->pods.at[pod].shape;
    const char *annotations = catalog_text(&trace->catalog, engine_pod_annotations(autoscaler->engine, pod));
    if (JSON_SAYS(annotations, AUTOSCALER_PREFIX "safe-to-evict", "false") ||
        JSON_SAYS(annotations, AUTOSCALER_PREFIX "safe-to-evict", "on-completion") ||
        JSON_SAYS(annotations, "karpenter.sh/do-not-disrupt", "true") ||
        JSON_SAYS(annotations, "karpenter.sh/do-not-evict", "true"))
        return "is annotated against eviction";
    if (has_spent_budget(cluster, shape, disruptions) || engine_pdb_would_refuse(autoscaler->engine, pod))
        return "is protected by a PodDisruptionBudget";
    if (JSON_SAYS(annotations, AUTOSCALER_PREFIX "safe-to-evict", "true"))
        return NULL;
    if (row->workload == NONE)
        return "has no controller";
    if (!has_known_controller(trace, row) && own_flag(settings, &skip_custom_controllers_setting))
        return "has a custom controller";
    if (shape->spec->local_storage && own_flag(settings, &skip_local_storage_setting) &&
        !pod_waives_local_storage(&trace->catalog, shape, annotations))
        return "has local storage";
    if (!same(catalog_text(&trace->catalog, shape->namespace), "kube-system") ||
        !own_flag(settings, &skip_system_pods_setting) || pdbs_selecting(cluster, shape).len ||
        system_pod_moves_from(autoscaler, pod) < engine_now(autoscaler->engine))
        return NULL;
    *expires = system_pod_moves_from(autoscaler, pod) != NEVER;
    return "is in kube-system and has no PodDisruptionBudget";
}
