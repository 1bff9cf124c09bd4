/* network_topology_aware.c - keep a job within the tier that it asks for, and prefer the fullest HyperNode
 *
 * A task with a network topology prefers nodes that are close to its peers.  Any other task prefers nodes in
 * full HyperNodes, which leaves whole HyperNodes free. */
#include <math.h>

#include "policy/volcano/session.h"

struct args {
    double points; /* for a full score */
    resource_weights weights;
    bool packs_other_pods;
    double fading; /* each tier counts this much less than the one below */
};

static const void *configure(struct arguments *arguments)
{
    static const double default_fading = 0.8;
    struct args *args = ARENA_NEW(&arguments->decoder->catalog->arena, struct args, 1);
    int32_t weight = argument_integer(arguments, "weight", 1);
    double fading = argument_number(arguments, "hypernode.binpack.normal-pod.fading", default_fading);
    args->points = 100.0 * (weight < 0 ? 1 : weight);
    args->weights = argument_resource_weights(arguments, "hypernode.binpack");
    args->packs_other_pods = argument_flag(arguments, "hypernode.binpack.normal-pod.enable", true);
    args->fading = fading < 0 ? default_fading : fading;
    /* This is read only so that it raises no warning.  podsim tries every HyperNode in one session. */
    argument_integer(arguments, "hypernode.gradient.evict.max-hypernodes", 0);
    return args;
}

/* How full the HyperNode would be with the session's `wanted`, from 0 to 1; 0 if that does not fit. */
static double fullness(const struct volcano_call *call, uint32_t id)
{
    const struct hyper_node *hyper_node = &call->session->network.at[id];
    const double *wanted = call->session->wanted;
    double sum = 0;
    double weights = 0;
    EACH (weight, ((const struct args *)call->args)->weights) {
        double filled = hyper_node->used[weight->resource] + wanted[weight->resource];
        if (wanted[weight->resource] == 0)
            continue;
        if (filled > hyper_node->allocatable[weight->resource])
            return 0;
        sum += weight->value * filled / hyper_node->allocatable[weight->resource];
        weights += weight->value;
    }
    return weights > 0 ? sum / weights : 0;
}

/* The fraction of the subgroup's tasks that are in the HyperNode. */
static double presence(const struct session *session, const struct subgroup *subgroup, uint32_t id)
{
    double inside = 0;
    EACH (task, subgroup->tasks) {
        uint32_t node = cluster_pod(session->view, *task)->node;
        inside += node != NONE &&
                  hyper_node_contains(&session->network, id, hyper_node_of(&session->network, node));
    }
    return inside / (double)MAX(subgroup->tasks.len, 1);
}

static void score_hyper_nodes(const struct volcano_call *call, const struct subgroup *subgroup,
                              const index_vec *hyper_nodes, double *scores)
{
    double best = 0;
    size_t ties = 0;
    session_want(call->session, subgroup->tasks.at, subgroup->tasks.len);
    for (size_t i = 0; i < hyper_nodes->len; i++) {
        scores[i] = fullness(call, hyper_nodes->at[i]);
        ties = scores[i] > best ? 1 : ties + (scores[i] == best);
        best = MAX(best, scores[i]);
    }
    for (size_t i = 0; i < hyper_nodes->len; i++) {
        if (ties > 1 && scores[i] == best)
            scores[i] += presence(call->session, subgroup, hyper_nodes->at[i]);
        scores[i] *= ((const struct args *)call->args)->points;
    }
}

/* A tier in which the node has no HyperNode counts as full. */
static double packing(const struct volcano_call *call, uint32_t id)
{
    const struct network *network = &call->session->network;
    double fading = ((const struct args *)call->args)->fading;
    double lowest = hyper_node_tier(network, 0);
    double tiers = hyper_node_tier(network, network->tree->top) - lowest + 1;
    double all_weights =
        pow(fading, lowest - 1) * (fading == 1 ? tiers : (1 - pow(fading, tiers)) / (1 - fading));
    double emptiness = 0;
    for (; id != NONE; id = network->tree->all.at[id].parent)
        emptiness += pow(fading, hyper_node_tier(network, id) - 1) * (1 - fullness(call, id));
    return all_weights > 0 && isfinite(all_weights) ? 1 - emptiness / all_weights : 0;
}

/* From 1 in the peers' own HyperNode, to 0 if only the top has both.  Volcano scores only the nodes of the
 * lowest tier. */
static double closeness(const struct network *network, uint32_t id, uint32_t near)
{
    double lowest = hyper_node_tier(network, 0);
    double highest = hyper_node_tier(network, network->tree->top);
    if (hyper_node_tier(network, id) != lowest)
        return 0;
    return (highest - hyper_node_tier(network, common_hyper_node(network->tree, id, near))) /
           (highest - lowest);
}

static void score_by_closeness(const struct volcano_call *call, const struct subgroup *subgroup,
                               uint32_t near, const struct decision *decision, double *scores)
{
    const struct network *network = &call->session->network;
    double best = 0;
    size_t ties = 0;
    for (size_t i = 0; i < decision->feasible_count; i++) {
        double score = closeness(network, hyper_node_of(network, decision->feasible[i]), near);
        ties = score > best ? 1 : ties + (score == best);
        best = MAX(best, score);
    }
    for (size_t i = 0; i < decision->feasible_count; i++) {
        uint32_t id = hyper_node_of(network, decision->feasible[i]);
        double score = closeness(network, id, near);
        if (ties > 1 && score == best && hyper_node_tier(network, id) == hyper_node_tier(network, 0))
            score += presence(call->session, subgroup, id);
        scores[i] += score * ((const struct args *)call->args)->points;
    }
}

static void score_nodes(const struct volcano_call *call, uint32_t task, uint32_t near,
                        const struct decision *decision, double *scores)
{
    const struct args *args = call->args;
    struct session *session = call->session;
    uint32_t index = session->tasks.at[task].subgroup;
    const struct subgroup *subgroup = index == NONE ? NULL : &job_of(session, task)->subgroups.at[index];
    if (subgroup && subgroup->network.mode != NETWORK_NONE) {
        if (near != NONE)
            score_by_closeness(call, subgroup, near, decision, scores);
        return;
    }
    uint32_t last = NONE; /* neighbouring nodes are usually in one HyperNode */
    double score = 0;
    session_want(session, &task, 1);
    for (size_t i = 0; args->packs_other_pods && i < decision->feasible_count; i++) {
        uint32_t id = hyper_node_of(&session->network, decision->feasible[i]);
        score = id == last ? score : packing(call, id);
        last = id;
        scores[i] += score * args->points;
    }
}

const struct volcano_plugin volcano_network_topology_aware = {
    .name = "network-topology-aware",
    .configure = configure,
    .keeps_to_tiers = true,
    .score_hyper_nodes = score_hyper_nodes,
    .score_nodes_by_network = score_nodes,
};
