/* blocking_pods.c - the pods that the autoscaler will not evict, which prevent the removal of their nodes */
#include "base/text.h"
#include "policy/cluster_autoscaler/autoscaler.h"
#include "policy/cluster_autoscaler/declaration.h"

#define PREFIX "cluster-autoscaler.kubernetes.io/"

/* Annotations are kept as compact JSON. */
#define SAYS(annotations, key, value) strstr(annotations, "\"" key "\":\"" value "\"")

static bool has_known_controller(const struct trace *trace, const struct run_pod *pod)
{
    const struct workload *owner = &trace->demand.workloads.at[pod->workload];
    return kind_is_workload(owner->kind) ||
           is_one_of(catalog_text(&trace->catalog, workload_pod_owner_kind(owner)), "Job StatefulSet");
}

/* Whether the safe-to-evict-local-volumes annotation lists every local volume of the pod. */
static bool waives_local_storage(const struct catalog *catalog, const struct shape *shape,
                                 const char *annotations)
{
    if (!strstr(annotations, PREFIX "safe-to-evict-local-volumes"))
        return false;
    json_t *marks = json_loads(annotations, 0, NULL);
    json_t *spec = json_loads(catalog_text(catalog, shape->spec->text), 0, NULL);
    const char *listed = json_string_value(json_object_get(marks, PREFIX "safe-to-evict-local-volumes"));
    char *names = mem_string(listed ? listed : "");
    for (char *comma = names; (comma = strchr(comma, ','));)
        *comma = ' ';
    bool waived = true;
    const json_t *volumes = json_object_get(spec, "volumes");
    for (size_t i = 0; i < json_array_size(volumes); i++) {
        const json_t *volume = json_array_get(volumes, i);
        const char *name = json_string_value(json_object_get(volume, "name"));
        if (json_object_get(volume, "emptyDir") || json_object_get(volume, "hostPath"))
            waived &= name && is_one_of(name, names);
    }
    free(names);
    json_decref(marks);
    json_decref(spec);
    return waived;
}

const char *pod_blocks_scale_down(const struct autoscaler *autoscaler, uint32_t pod)
{
    const struct trace *trace = autoscaler->run->trace;
    const struct settings *settings = &autoscaler->run->settings;
    const struct cluster *cluster = autoscaler->snapshot.cluster;
    const struct run_pod *row = &autoscaler->run->pods.at[pod];
    const struct shape *shape = cluster->pods.at[pod].shape;
    const char *annotations = catalog_text(&trace->catalog, engine_pod_annotations(autoscaler->engine, pod));
    if (SAYS(annotations, PREFIX "safe-to-evict", "false") ||
        SAYS(annotations, "karpenter.sh/do-not-disrupt", "true") ||
        SAYS(annotations, "karpenter.sh/do-not-evict", "true"))
        return "is annotated against eviction";
    if (engine_pdb_would_refuse(autoscaler->engine, pod))
        return "is protected by a PodDisruptionBudget";
    if (SAYS(annotations, PREFIX "safe-to-evict", "true"))
        return NULL;
    if (row->workload == NONE)
        return "has no controller";
    if (!has_known_controller(trace, row))
        return "has a custom controller";
    if (own_flag(settings, &skip_system_pods_setting) &&
        same(catalog_text(&trace->catalog, shape->namespace), "kube-system") &&
        !cluster_has_pdb_for(cluster, shape))
        return "is in kube-system and has no PodDisruptionBudget";
    if (own_flag(settings, &skip_local_storage_setting) && shape->spec->local_storage &&
        !waives_local_storage(&trace->catalog, shape, annotations))
        return "has local storage";
    return NULL;
}
