/* demand_admission.c - what the input shows of the API server's admission plugins */
#include "base/hash.h"
#include "input/demand/demand_builder.h"
#include "model/quota_accounts.h"

/* When a quota let a Job create its first pods is an outcome, so the modelled controller paces those pods. */
static void undo_quota_delays(struct trace *trace)
{
    struct catalog *catalog = &trace->catalog;
    struct map namespaces = { 0 };
    struct map seen = { 0 };
    EACH (version, trace->history.versions) {
        const struct object *quota = version->object;
        if (quota->kind != KIND_RESOURCE_QUOTA)
            continue;
        struct full_name name = catalog_full_name(catalog, quota->namespace, quota->name);
        catalog_intern(catalog, name.text); /* a cause's detail must last as long as the trace */
        map_add(&namespaces, quota->namespace, (int64_t)quota_spec_of(quota)->limits.len);
        if ((quota_spec_of(quota)->limits_claims || quota_spec_of(quota)->limits_workloads) &&
            map_add(&seen, quota->id, 1) == 1)
            notes_add(&trace->demand_notes, NOTE_WARNING, 1, name.text,
                      "ResourceQuotas also limit storage or the number of claims or workloads; podsim "
                      "enforces only their limits on pods");
    }
    EACH (task, trace->demand.tasks)
        if (task->workload != NONE && trace->demand.workloads.at[task->workload].modelled &&
            map_get(&namespaces, task->shape->namespace))
            task->created_up_front = false;
    map_release(&namespaces);
    map_release(&seen);
}

/* A snapshot may lack pods that a quota's status counts.  They are taken to stay. */
static void find_unseen_use(struct trace *trace)
{
    struct quota_accounts shown = { 0 };
    EACH (version, trace->history.versions)
        if (version->object->kind == KIND_RESOURCE_QUOTA && version->write->source == SOURCE_SNAPSHOT)
            quota_accounts_set(&shown, version->object, true);
    EACH (pod, trace->history.pods)
        if (pod->shape && pod->source == SOURCE_SNAPSHOT && pod->ended > trace->snapshot)
            quota_accounts_count(&shown, &trace->catalog, pod->shape, 1);
    EACH (account, shown.all) {
        bool lacks_pods = false;
        for (size_t i = 0; account->quota && i < quota_spec_of(account->quota)->limits.len; i++) {
            const struct quota_limit *limit = &quota_spec_of(account->quota)->limits.at[i];
            int64_t unseen = limit->stated_use - MIN(limit->stated_use, MAX(0, account->used[i]));
            map_set(&trace->demand.unseen_quota_use, key_pair(account->quota->id, limit->key), unseen);
            lacks_pods |= unseen > 0;
        }
        if (lacks_pods)
            notes_add(
                &trace->demand_notes, NOTE_WARNING, 1,
                catalog_full_name(&trace->catalog, account->quota->namespace, account->quota->name).text,
                "ResourceQuotas have more in use than the snapshot's pods explain, and podsim assumes that "
                "the rest stays in use; give all of their namespaces' pods");
    }
    quota_accounts_release(&shown);
}

/* GKE, EKS and AKS all enable ExtendedResourceToleration. */
static bool is_managed_node(const struct catalog *catalog, const struct object *node)
{
    static const char *const labels[] = { "cloud.google.com/gke-nodepool", "eks.amazonaws.com/nodegroup",
                                          "eks.amazonaws.com/compute-type",
                                          "kubernetes.azure.com/agentpool" };
    for (size_t i = 0; i < ARRAY_LEN(labels); i++)
        if (labels_get(node->labels, symbols_find(&catalog->symbols, labels[i])) != NONE)
            return true;
    return false;
}

/* The spec in the template from which the pod was made, or NULL if the input lacks that. */
static const struct pod_spec *template_of(const struct demand_builder *builder,
                                          const struct recorded_pod *pod)
{
    const struct workload_history *owner =
        pod->workload == NONE ? NULL : &builder->workload_histories.at[pod->workload];
    sym spec = owner && owner->versions.len ? vec_last(owner->versions)->write->pod_spec : 0;
    return spec ? decode_pod_spec(builder->admission->decoder, spec) : NULL;
}

/* One admitted pod without the toleration rules the plugin out.  A pod that has it is a sign of the plugin,
 * unless its template has it too. */
static bool shows_extended_resource_toleration(const struct demand_builder *builder)
{
    const struct trace *trace = builder->trace;
    const struct catalog *catalog = &trace->catalog;
    bool shown = false;
    EACH (pod, trace->history.pods) {
        if (!pod->shape || pod->source == SOURCE_MANIFEST || !pod->shape->spec->has_priority)
            continue;
        EACH (need, pod->shape->spec->requests->needs) {
            if (!is_extended_resource(catalog, need->resource))
                continue;
            sym key = catalog->resources.at[need->resource];
            if (!node_rules_tolerate_resource(pod->shape->spec->node_rules, key))
                return false;
            const struct pod_spec *template = template_of(builder, pod);
            shown |= !template || !node_rules_tolerate_resource(template->node_rules, key);
        }
    }
    EACH (version, trace->history.versions)
        shown = shown || (version->object->kind == KIND_NODE && is_managed_node(catalog, version->object));
    return shown;
}

void demand_build_admission(struct demand_builder *builder)
{
    undo_quota_delays(builder->trace);
    if (builder->trace->log_events == 0)
        find_unseen_use(builder->trace);
    builder->trace->demand.tolerates_extended_resources = shows_extended_resource_toleration(builder);
}
