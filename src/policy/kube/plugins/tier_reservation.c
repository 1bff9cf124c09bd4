/* tier_reservation.c - TierReservation: keep capacity free for the tiers that have reserved it
 *
 * If 20 of 100 CPUs are reserved for a tier that uses 5, other pods may fill the cluster up to 85.  A
 * reservation applies to the whole cluster and not to particular nodes, so every node gets the same
 * result. */
#include "policy/kube/framework/plugin.h"
#include "policy/kube/framework/tiers.h"

static double held_back(const struct tiers *tiers, const struct cluster *cluster, uint32_t resource,
                        size_t except)
{
    size_t resources = cluster->catalog->resources.len;
    double held = 0;
    for (size_t group = 0; group < tiers->len; group++) {
        size_t index = group * resources + resource;
        double used = index < cluster->group_usage.len ? cluster->group_usage.at[index] : 0;
        EACH (reserve, tiers->at[group].reserves) {
            double amount =
                reserve->percent ? cluster->capacity[resource] * reserve->amount / 100 : reserve->amount;
            if (reserve->resource == resource && group != except)
                held += MAX(0, amount - used);
        }
    }
    return held;
}

/* The filter runs even when the pod leaves the reserves free, because a trial that adds nominated pods may
 * change that. */
static enum stage pre_filter(const struct call *call)
{
    const struct cluster *cluster = call->cycle->cluster;
    const struct pod *pod = call->cycle->pod;
    bool *needs_reserve = call->state;
    if (pod->priority >= SYSTEM_PRIORITY)
        return STAGE_SKIP;
    *needs_reserve = false;
    EACH (need, pod->shape->spec->requests->needs) {
        double held = held_back(call->args, cluster, need->resource, pod->group);
        *needs_reserve |=
            held > 0 &&
            cluster->capacity[need->resource] - cluster->usage[need->resource] - (double)need->value < held;
    }
    return STAGE_RUN;
}

static filter_status filter(const struct call *call, uint32_t node)
{
    (void)node;
    return *(const bool *)call->state ? REASON(0) : 0;
}

const struct kube_plugin tier_reservation_plugin = {
    .name = "TierReservation",
    .points = FILTERING,
    .state_size = sizeof(bool),
    .pre_filter = pre_filter,
    .filter = filter,
    .reasons = REASONS("node(s) had only capacity that is reserved for another tier"),
    .retry_events =
        BIT(CLUSTER_EVENT_POD_GONE) | BIT(CLUSTER_EVENT_NODE_ADDED) | BIT(CLUSTER_EVENT_NODE_CHANGED),
};
