/* cause.c - reduce the filter results of all nodes to one cause of a pod's wait
 *
 * The cause comes from the last filter, in the profile's order, that refused any node.  The nodes that
 * reached that filter came closest to fitting.  So a tainted node with free resources does not hide a
 * shortage on the nodes that the pod may use. */
#include "policy/kube/framework/framework_internal.h"

/* The total free amount of a resource on the nodes that the resource filter `fit` refused. */
static double spare_where_eligible(const struct framework *framework, const struct refusal *refusal,
                                   size_t fit, uint32_t resource)
{
    const struct cluster *cluster = framework->cluster;
    if (refusal->rejections.nodes[fit] == cluster->node_count)
        return cluster->capacity[resource] - cluster->usage[resource];
    double spare = 0;
    for (uint32_t node = 0; node < cluster->node_slots; node++)
        if (refusal->statuses[node] && filter_status_plugin(refusal->statuses[node]) == fit)
            spare += (double)cluster_spare(cluster, resource, node);
    return spare;
}

/* A shortage of any resource takes precedence over fragmentation.  Among resources with the same cause,
 * choose the resource that most nodes lack. */
static struct reason lack_of_room(const struct framework *framework, const struct refusal *refusal,
                                  size_t fit)
{
    amounts needs = framework->cycle.shape->spec->requests->needs;
    struct reason reason = because(CAUSE_FRAGMENTATION);
    uint32_t most = 0;
    for (size_t i = 0; i < needs.len; i++) {
        uint32_t lacking = refusal->rejections.by_reason[fit][i];
        if (lacking == 0)
            continue;
        bool is_short =
            spare_where_eligible(framework, refusal, fit, needs.at[i].resource) < (double)needs.at[i].value;
        enum cause cause = is_short ? CAUSE_SHORTAGE : CAUSE_FRAGMENTATION;
        if (cause == reason.cause ? lacking > most : is_short) {
            reason = (struct reason){
                cause, catalog_resource_name(framework->cluster->catalog, needs.at[i].resource), NEVER
            };
            most = lacking;
        }
    }
    return reason;
}

static struct reason find_cause(const struct framework *framework, const struct refusal *refusal)
{
    if (refusal->rejections.total == 0)
        return (struct reason){ CAUSE_SHORTAGE, "nodes", NEVER };
    size_t closest = framework->narrowed_by;
    EACH (index, framework->filters)
        if (refusal->rejections.nodes[*index] && !refusal->pre_filter_reason &&
            !(framework->cycle.outside && *index == framework->narrowed_by))
            closest = *index;
    if (framework->filtered.len)
        closest = filter_status_plugin(vec_last(framework->filtered).marked);
    const struct kube_plugin *plugin = framework->call[closest].plugin;
    return plugin->checks_resources ? lack_of_room(framework, refusal, closest)
                                    : (struct reason){ CAUSE_CONSTRAINT, plugin->name, NEVER };
}

struct reason framework_cause(struct framework *framework, const struct refusal *refusal)
{
    struct diagnosis *diagnosis = framework->diagnosis;
    if (!diagnosis->has_cause)
        diagnosis->cause = find_cause(framework, refusal);
    diagnosis->has_cause = true;
    return diagnosis->cause;
}
