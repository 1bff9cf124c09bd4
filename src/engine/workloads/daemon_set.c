/* daemon_set.c - DaemonSets: one pod on each eligible node, updated a few nodes at a time */
#include "engine/workloads/workload_state.h"

/* The DaemonSet's pods on one node: that of the current revision, and that of any other.  Each may be
 * NONE. */
struct node_pods {
    uint32_t current, outdated;
    bool wanted;
};

static bool is_available(const struct workload_state *owner, uint32_t pod)
{
    return pod != NONE && pod_state(owner->engine, pod)->available;
}

static void order_deletion(struct workload_state *owner, uint32_t pod)
{
    if (pod != NONE && pod_is_active(owner->engine, pod))
        vec_push(owner->deletions, pod);
}

/* The old pod is deleted first, so the node has no available pod until the new one is ready. */
static void replace_without_surge(struct workload_state *owner, const struct node_pods *by_node,
                                  int32_t limit)
{
    const index_vec *nodes = &owner->engine->cluster->nodes_by_rank;
    EACH (node, *nodes)
        limit -= by_node[*node].wanted && !is_available(owner, by_node[*node].current) &&
                 !is_available(owner, by_node[*node].outdated);
    EACH (node, *nodes)
        if (by_node[*node].wanted && (!is_available(owner, by_node[*node].outdated) || limit-- > 0))
            order_deletion(owner, by_node[*node].outdated);
}

static void replace_by_surge(struct workload_state *owner, const struct node_pods *by_node, int32_t limit)
{
    const index_vec *nodes = &owner->engine->cluster->nodes_by_rank;
    EACH (node, *nodes)
        limit -= by_node[*node].current != NONE && by_node[*node].outdated != NONE;
    EACH (node, *nodes) {
        if (!by_node[*node].wanted || by_node[*node].outdated == NONE)
            continue;
        if (is_available(owner, by_node[*node].current))
            order_deletion(owner, by_node[*node].outdated);
        else if (by_node[*node].current == NONE &&
                 (!is_available(owner, by_node[*node].outdated) || limit-- > 0))
            workload_order_creation(owner, owner->revision, *node);
    }
}

static void sync_daemons(struct workload_state *owner)
{
    const struct cluster *cluster = owner->engine->cluster;
    const struct node_rules *rules = owner->workload->revisions.at[owner->revision].shape->spec->node_rules;
    struct node_pods *by_node = NEW(struct node_pods, cluster->node_slots);
    for (size_t node = 0; node < cluster->node_slots; node++)
        by_node[node] = (struct node_pods){ NONE, NONE, false };
    EACH (pod, owner->pods) {
        const struct pod_origin *origin = pod_origin(owner->engine, *pod);
        if (origin->place != NONE)
            *(origin->revision == owner->revision ? &by_node[origin->place].current
                                                  : &by_node[origin->place].outdated) = *pod;
    }
    int32_t wanted = 0;
    EACH (node, cluster->nodes_by_rank) {
        struct node_pods *pods = &by_node[*node];
        bool selected = cluster->nodes[*node] && node_rules_select(rules, cluster->nodes[*node]);
        pods->wanted = selected && node_rules_tolerate_node(rules, cluster->nodes[*node]);
        wanted += pods->wanted;
        if (pods->wanted && pods->current == NONE && pods->outdated == NONE)
            workload_order_creation(owner, owner->revision, *node);
        if (!selected) {
            order_deletion(owner, pods->current);
            order_deletion(owner, pods->outdated);
        }
    }
    int32_t surge = int_or_percent_of(owner->spec->max_surge, wanted, true);
    if (owner->spec->strategy == UPDATE_ROLLING && surge)
        replace_by_surge(owner, by_node, surge);
    else if (owner->spec->strategy == UPDATE_ROLLING)
        replace_without_surge(owner, by_node,
                              MAX(1, int_or_percent_of(owner->spec->max_unavailable, wanted, true)));
    free(by_node);
}

/* A sync examines every node, so it is costly.  Skip it when a pod's availability changes, except during a
 * rollout. */
static void observe(struct workload_state *owner, uint32_t pod, enum pod_transition transition)
{
    if ((transition != TRANSITION_AVAILABLE && transition != TRANSITION_UNAVAILABLE) ||
        (size_t)owner->revisions[owner->revision].present < owner->pods.len)
        workload_sync_now(owner, pod, transition);
}

const struct workload_ops daemon_set_ops = { .sync = sync_daemons,
                                             .observe = observe,
                                             .follows_nodes = true };
