/* filtering.c - one node through a profile's filters */
#include "policy/kube/framework/decider_internal.h"

void cycle_begin(struct decider *decider, uint32_t pod, uint32_t profile)
{
    decider->profile_index = profile;
    decider->profile = &decider->config->profiles[profile];
    decider->call = decider->calls[profile];
    decider->cycle.pod_id = pod;
    decider->cycle.pod = &decider->cluster->pods.at[pod];
    decider->cycle.shape = decider->cycle.pod->shape;
}

static enum stage pre_filter(const struct call *call)
{
    return call->plugin->pre_filter ? call->plugin->pre_filter(call) : STAGE_RUN;
}

void cycle_pre_filter(struct decider *decider)
{
    const struct profile *profile = decider->profile;
    struct cycle *cycle = &decider->cycle;
    uint64_t skipped = 0;
    cycle->refusal = NULL;
    cycle->outside = 0;
    cycle->bare_nodes = false;
    cycle->filter_time = cycle->score_time = 0;
    EACH (index, profile->order[AT_PRE_FILTER]) {
        verdict outside = cycle->outside;
        if (cycle->refusal)
            break;
        skipped |= pre_filter(&decider->call[*index]) == STAGE_SKIP ? BIT(*index) : 0;
        if (cycle->refusal || cycle->outside != outside)
            decider->narrowed_by = *index;
    }
    decider->filters.len = 0;
    decider->has_live_filter = decider->has_opaque_filter = false;
    EACH (index, profile->order[AT_FILTER]) {
        const struct kube_plugin *plugin = decider->call[*index].plugin;
        if (!plugin->filter || (skipped & BIT(*index)))
            continue;
        decider->filters.at[decider->filters.len++] = *index;
        decider->has_live_filter |= plugin->dependence == DEPENDS_ON_ANYTHING;
        decider->has_opaque_filter |= plugin->opaque;
    }
}

/* The pod has passed its pre-filters, and a trial does not undo that. */
void cycle_refresh(struct decider *decider)
{
    const char *refusal = decider->cycle.refusal;
    EACH (index, decider->filters)
        if (decider->call[*index].plugin->dependence == DEPENDS_ON_ANYTHING)
            pre_filter(&decider->call[*index]);
    decider->cycle.refusal = refusal;
}

static verdict first_rejection(const struct decider *decider, uint32_t node)
{
    EACH (index, decider->filters) {
        const struct call *call = &decider->call[*index];
        verdict found = call->plugin->filter(call, node);
        if (found)
            return found | (verdict)*index << VERDICT_PLUGIN_SHIFT;
    }
    return 0;
}

/* The node must pass both with the pods that are nominated to it and without them: they may never come. */
verdict cycle_filter(struct decider *decider, uint32_t node)
{
    struct cluster *cluster = decider->cluster;
    size_t before = cluster->trial.len;
    EACH (nominee, cluster->nominees[node])
        if (*nominee != decider->cycle.pod_id &&
            cluster->pods.at[*nominee].priority >= decider->cycle.pod->priority)
            cluster_try_adding(cluster, *nominee, node);
    if (cluster->trial.len == before)
        return first_rejection(decider, node);
    cycle_refresh(decider);
    verdict crowded = first_rejection(decider, node);
    cluster_undo_to(cluster, before);
    cycle_refresh(decider);
    return crowded ? crowded : first_rejection(decider, node);
}
