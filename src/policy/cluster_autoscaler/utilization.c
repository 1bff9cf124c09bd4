/* utilization.c - how full a node is, as the autoscaler counts it */
#include "base/text.h"
#include "policy/cluster_autoscaler/autoscaler.h"

#define LONG_TERMINATING_MARGIN (30 * SECOND)

/* Upstream adds the grace period to the deletionTimestamp, which already includes it. */
usec long_terminating_from(const struct autoscaler *autoscaler, uint32_t pod)
{
    const struct pod *state = cluster_pod(autoscaler->snapshot.cluster, pod);
    usec stopping = autoscaler->run->pods.at[pod].stopping;
    if (!state->terminating || stopping == NEVER)
        return NEVER;
    return stopping + 2 * state->shape->spec->grace + LONG_TERMINATING_MARGIN;
}

/* Of one resource.  What is set aside counts as neither requested nor allocatable. */
struct tally {
    int64_t requested, set_aside;
};

static bool is_set_aside(const struct autoscaler *autoscaler, uint32_t pod)
{
    const struct task *task = engine_pod_task(autoscaler->engine, pod);
    return task && task->is_static ? autoscaler->ignores_mirror_pods : autoscaler->ignores_daemon_sets;
}

/* Only a node that is not ready keeps pods past their grace period. */
static bool is_overlooked(struct autoscaler *autoscaler, uint32_t pod, bool on_unready_node)
{
    usec from = on_unready_node ? long_terminating_from(autoscaler, pod) : NEVER;
    if (from != NEVER && from > engine_now(autoscaler->engine))
        autoscaler_set_timer(autoscaler, from, true);
    return from <= engine_now(autoscaler->engine) ||
           is_expendable(autoscaler, cluster_pod(autoscaler->snapshot.cluster, pod)->shape);
}

static struct tally tally_pods(struct autoscaler *autoscaler, uint32_t node, uint32_t resource,
                               bool only_daemons)
{
    const struct cluster *cluster = autoscaler->snapshot.cluster;
    bool unready = is_unready(autoscaler, node);
    struct tally tally = { cluster->used[resource][node], 0 };
    if (!only_daemons && !unready && !autoscaler->ignores_daemon_sets && !autoscaler->ignores_mirror_pods &&
        autoscaler->expendable.len == 0)
        return tally;
    EACH (pod, cluster->pods_on_node[node]) {
        int64_t request = amount_of(cluster_pod(cluster, *pod)->shape->spec->requests->needs, resource);
        bool is_daemon = engine_stays_on_node(autoscaler->engine, *pod);
        bool aside = is_daemon && is_set_aside(autoscaler, *pod);
        tally.set_aside += aside ? request : 0;
        if (aside || (only_daemons && !is_daemon) || is_overlooked(autoscaler, *pod, unready))
            tally.requested -= request;
    }
    return tally;
}

struct utilization node_utilization(struct autoscaler *autoscaler, uint32_t node, bool only_daemons)
{
    const struct cluster *cluster = autoscaler->snapshot.cluster;
    double shares[2] = { 0, -1 };
    EACH (amount, cluster->nodes[node]->node->allocatable) {
        bool is_gpu = amount->resource >= FIRST_SCALAR &&
                      strstr(catalog_resource_name(cluster->catalog, amount->resource), "/gpu");
        if (amount->value <= 0 ||
            !(is_gpu || amount->resource == RESOURCE_CPU || amount->resource == RESOURCE_MEMORY))
            continue;
        struct tally tally = tally_pods(autoscaler, node, amount->resource, only_daemons);
        shares[is_gpu] =
            MAX(shares[is_gpu], (double)tally.requested / (double)MAX(1, amount->value - tally.set_aside));
    }
    return (struct utilization){ shares[shares[1] >= 0], shares[1] >= 0 };
}

struct thresholds scale_down_thresholds(const struct autoscaler *autoscaler)
{
    const struct settings *settings = &autoscaler->run->settings;
    return (struct thresholds){ own_value(settings, &utilization_threshold_setting),
                                own_value(settings, &gpu_threshold_setting),
                                release_has(settings_release(settings), FEATURE_SCALE_DOWN_AT_THRESHOLD) };
}

bool is_underutilized(const struct thresholds *thresholds, struct utilization utilization)
{
    double threshold = utilization.is_of_gpus ? thresholds->of_gpus : thresholds->usual;
    return thresholds->is_inclusive ? utilization.share <= threshold : utilization.share < threshold;
}
