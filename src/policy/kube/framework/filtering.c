/* filtering.c - run a profile's pre-filters for a pod, and its filters on one node */
#include "policy/kube/framework/framework_internal.h"

void cycle_begin(struct framework *framework, uint32_t pod, uint32_t profile)
{
    framework->profile_index = profile;
    framework->profile = &framework->config->profiles[profile];
    framework->call = framework->calls[profile];
    framework->cycle.pod_id = pod;
    framework->cycle.pod = cluster_pod(framework->cluster, pod);
    framework->cycle.shape = framework->cycle.pod->shape;
}

static enum stage pre_filter(const struct call *call)
{
    return call->plugin->pre_filter ? call->plugin->pre_filter(call) : STAGE_RUN;
}

void cycle_pre_filter(struct framework *framework)
{
    const struct profile *profile = framework->profile;
    struct cycle *cycle = &framework->cycle;
    uint64_t skipped = 0;
    cycle->refusal = NULL;
    cycle->outside = 0;
    cycle->bare_nodes = false;
    cycle->filter_time = cycle->score_time = 0;
    EACH (index, profile->order[AT_PRE_FILTER]) {
        filter_status outside = cycle->outside;
        if (cycle->refusal)
            break;
        skipped |= pre_filter(&framework->call[*index]) == STAGE_SKIP ? BIT(*index) : 0;
        if (cycle->refusal || cycle->outside != outside)
            framework->narrowed_by = *index;
    }
    framework->filters.len = 0;
    framework->has_cluster_wide_filter = framework->has_opaque_filter = false;
    EACH (index, profile->order[AT_FILTER]) {
        const struct kube_plugin *plugin = framework->call[*index].plugin;
        if (!plugin->filter || (skipped & BIT(*index)))
            continue;
        framework->filters.at[framework->filters.len++] = *index;
        framework->has_cluster_wide_filter |= plugin->dependence == DEPENDS_ON_ANYTHING;
        framework->has_opaque_filter |= plugin->opaque;
    }
}

/* The pod has already passed its pre-filters, so a refusal during a trial is discarded. */
void cycle_refresh(struct framework *framework)
{
    const char *refusal = framework->cycle.refusal;
    EACH (index, framework->filters)
        if (framework->call[*index].plugin->dependence == DEPENDS_ON_ANYTHING)
            pre_filter(&framework->call[*index]);
    framework->cycle.refusal = refusal;
}

static filter_status first_rejection(const struct framework *framework, uint32_t node)
{
    EACH (index, framework->filters) {
        const struct call *call = &framework->call[*index];
        filter_status found = call->plugin->filter(call, node);
        if (found)
            return found | (filter_status)*index << STATUS_PLUGIN_SHIFT;
    }
    return 0;
}

/* The node must pass both with its nominated pods and without them, because those pods may never be bound
 * there.  A trial may have placed one of them already.  Only kube-scheduler keeps room for nominated pods. */
filter_status cycle_filter(struct framework *framework, uint32_t node)
{
    struct cluster *cluster = framework->cluster;
    size_t before = cluster->trial.len;
    EACH (nominee, cluster->nominated_pods[node])
        if (*nominee != framework->cycle.pod_id && !framework->config->explains_only &&
            cluster_pod(cluster, *nominee)->node == NONE &&
            cluster_pod(cluster, *nominee)->priority >= framework->cycle.pod->priority)
            cluster_try_adding(cluster, *nominee, node);
    if (cluster->trial.len == before)
        return first_rejection(framework, node);
    cycle_refresh(framework);
    filter_status with_nominated = first_rejection(framework, node);
    cluster_undo_to(cluster, before);
    cycle_refresh(framework);
    return with_nominated ? with_nominated : first_rejection(framework, node);
}
