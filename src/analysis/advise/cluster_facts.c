#include "analysis/advise/cluster_facts.h"

#include "base/hash.h"

sym pod_owner_name(const struct run *run, const struct run_pod *pod)
{
    return pod->workload == NONE ? pod->name : run->trace->demand.workloads.at[pod->workload].name;
}

bool workload_is_service(const struct workload *workload)
{
    return !workload->batch && !workload->bare &&
           (workload->kind == KIND_DEPLOYMENT || workload->kind == KIND_STATEFUL_SET ||
            workload->kind == KIND_REPLICA_SET);
}

bool trace_has_services(const struct trace *trace)
{
    EACH (workload, trace->demand.workloads)
        if (workload_is_service(workload))
            return true;
    return false;
}

uint64_t version_key(enum kind kind, sym namespace, sym name)
{
    return hash_mix(kind, key_pair(namespace, name));
}

struct map final_versions(const struct trace *trace)
{
    struct map versions = { 0 };
    EACH (version, trace->history.versions) {
        const struct object *object = version->object;
        map_set_pointer(&versions, version_key(object->kind, object->namespace, object->name),
                        version->gone ? NULL : version);
    }
    return versions;
}

bool node_autoscaler_is_missing(const struct adviser *adviser)
{
    const struct trace *trace = adviser->request->trace;
    bool is_shown =
        catalog_count(&trace->catalog, KIND_NODE_POOL) || adviser->baseline->node_costs.recorded_actions;
    EACH (workload, trace->demand.workloads)
        is_shown |= strstr(catalog_text(&trace->catalog, workload->name), "cluster-autoscaler") != NULL;
    return is_shown && !adviser->baseline->scales_nodes;
}
