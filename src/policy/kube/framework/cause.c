/* cause.c - from many nodes' verdicts to the one reason why a pod waits
 *
 * The filter that comes last among those that refused is the one that stood between the pod and the nodes
 * that came closest.  A tainted node with room therefore does not hide a shortage on the nodes that the pod
 * may use. */
#include "policy/kube/framework/decider_internal.h"

/* What is free, in all, on the nodes that only lack room. */
static double spare_where_eligible(const struct decider *decider, const struct refusal *refusal, size_t fit,
                                   uint32_t resource)
{
    const struct cluster *cluster = decider->cluster;
    if (refusal->rejections.nodes[fit] == cluster->node_count)
        return cluster->capacity[resource] - cluster->usage[resource];
    double spare = 0;
    for (uint32_t node = 0; node < cluster->node_slots; node++)
        if (refusal->verdicts[node] && verdict_plugin(refusal->verdicts[node]) == fit)
            spare += (double)cluster_spare(cluster, resource, node);
    return spare;
}

/* A shortage of any resource comes before fragmentation; among equals, the resource that most nodes lack. */
static struct reason lack_of_room(const struct decider *decider, const struct refusal *refusal, size_t fit)
{
    amounts needs = decider->cycle.shape->spec->requests->needs;
    struct reason reason = because(CAUSE_FRAGMENTATION);
    uint32_t most = 0;
    for (size_t i = 0; i < needs.len; i++) {
        uint32_t lacking = refusal->rejections.by_reason[fit][i];
        if (lacking == 0)
            continue;
        bool is_short =
            spare_where_eligible(decider, refusal, fit, needs.at[i].resource) < (double)needs.at[i].value;
        enum cause cause = is_short ? CAUSE_SHORTAGE : CAUSE_FRAGMENTATION;
        if (cause == reason.cause ? lacking > most : is_short) {
            reason = (struct reason){ cause,
                                      catalog_resource_name(decider->cluster->catalog, needs.at[i].resource),
                                      NEVER };
            most = lacking;
        }
    }
    return reason;
}

static struct reason find_cause(const struct decider *decider, const struct refusal *refusal)
{
    if (refusal->rejections.total == 0)
        return (struct reason){ CAUSE_SHORTAGE, "nodes", NEVER };
    size_t closest = decider->narrowed_by;
    EACH (index, decider->filters)
        if (refusal->rejections.nodes[*index] && !refusal->outright &&
            !(decider->cycle.outside && *index == decider->narrowed_by))
            closest = *index;
    if (decider->sifted.len)
        closest = verdict_plugin(vec_last(decider->sifted).marked);
    const struct kube_plugin *plugin = decider->call[closest].plugin;
    return plugin->judges_room ? lack_of_room(decider, refusal, closest)
                               : (struct reason){ CAUSE_CONSTRAINT, plugin->name, NEVER };
}

struct reason decider_cause(struct decider *decider, const struct refusal *refusal)
{
    struct diagnosis *diagnosis = decider->diagnosis;
    if (!diagnosis->has_cause)
        diagnosis->cause = find_cause(decider, refusal);
    diagnosis->has_cause = true;
    return diagnosis->cause;
}
