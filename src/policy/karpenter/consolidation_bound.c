#include "policy/karpenter/consolidation_bound.h"

#include "base/hash.h"
#include "model/storage/binder.h"
#include "model/topology_counts.h"
#include "policy/karpenter/declaration.h"
#include "policy/karpenter/hosts.h"

static bool others_mind_capacity_type(const struct karpenter *karpenter, const struct plan *moving)
{
    bool minds = karpenter->has_terms_on_capacity_type || engine_has_outages(karpenter->engine);
    EACH (planned, moving->pods)
        minds |= shape_minds_capacity_type(karpenter, karpenter->cluster->pods.at[planned->pod].shape);
    for (size_t pool = 0; pool < karpenter->config->pools.len; pool++)
        EACH (daemon, karpenter->planner.indices[pool].daemons)
            minds |= shape_minds_capacity_type(karpenter, *daemon);
    return minds;
}

static bool receives_pods(const struct karpenter *karpenter, uint32_t node)
{
    const struct known_node *known = &karpenter->nodes.at[node];
    return known->stage == STAGE_READY && !known->removal && !node_is_settling(karpenter, node);
}

void consolidation_bound_init(struct consolidation_bound *bound, struct karpenter *karpenter)
{
    *bound = (struct consolidation_bound){ .karpenter = karpenter, .moving = unsolved_plan(karpenter, NULL) };
    bound->prefers_spot = !own_flag(&karpenter->run->settings, &spot_to_spot_setting) &&
                          !others_mind_capacity_type(karpenter, &bound->moving);
    for (uint32_t host = 0; host < bound->moving.hosts.len; host++)
        if (bound->moving.hosts.at[host].is_booting)
            vec_push(bound->booting, host);
    vec_reserve(bound->hosts, karpenter->present.len);
    EACH (node, karpenter->present)
        if (receives_pods(karpenter, *node))
            vec_push(bound->hosts, *node);
}

void consolidation_bound_release(struct consolidation_bound *bound)
{
    map_release(&bound->room_of_class);
    vec_release(bound->rooms);
    plan_release(&bound->moving);
    vec_release(bound->booting);
    vec_release(bound->taken);
    vec_release(bound->hosts);
    vec_release(bound->offers);
}

/* Add to `class` the most that the node could take of such pods. */
static void add_room(struct size_class *class, const struct cluster *cluster, uint32_t resource,
                     uint32_t node)
{
    int64_t spare = cluster_spare(cluster, resource, node);
    int64_t other = cluster_spare(cluster, other_resource(resource), node);
    if (spare < class->size || (class->least_other && other < class->least_other))
        return;
    class->pods += MIN(spare / class->size, class->least_other ? other / class->least_other : INT64_MAX);
    class->total += spare;
}

static struct size_class room_of_hosts(struct consolidation_bound *bound, uint32_t resource,
                                       struct size_class pods)
{
    uint64_t key = hash_mix(hash_mix(resource, (uint64_t)pods.size), (uint64_t)pods.least_other);
    uint32_t known = map_index(&bound->room_of_class, key);
    if (known != NONE)
        return *vec_address(bound->rooms, known);
    struct size_class room = { .size = pods.size, .least_other = pods.least_other };
    EACH (node, bound->hosts)
        add_room(&room, bound->karpenter->cluster, resource, *node);
    map_set_index(&bound->room_of_class, key, bound->rooms.len);
    vec_push(bound->rooms, room);
    return room;
}

static struct size_class pods_from_size(const size_classes *classes, int64_t size)
{
    struct size_class found = { .least_other = INT64_MAX };
    EACH (class, *classes)
        found = class->size >= size ? *class : found;
    return found;
}

/* The least of the resource that a replacement must have. */
static int64_t least_left_over(struct consolidation_bound *bound, uint32_t resource, const uint32_t *nodes,
                               size_t count)
{
    const struct karpenter *karpenter = bound->karpenter;
    int64_t most = 0;
    /* Any size gives a valid bound.  Those of the first node are a cheap choice. */
    EACH (class, residents_of_node(karpenter, nodes[0])->sizes[resource]) {
        struct size_class wanted = *class;
        for (size_t i = 1; i < count; i++) {
            struct size_class more =
                pods_from_size(&residents_of_node(karpenter, nodes[i])->sizes[resource], class->size);
            wanted.pods += more.pods;
            wanted.total += more.total;
            wanted.least_other = MIN(wanted.least_other, more.least_other);
        }
        /* A candidate has settled, so it is among the hosts, but its own room is of no use. */
        for (size_t i = 0; i < count; i++)
            add_room(&wanted, karpenter->cluster, resource, nodes[i]);
        struct size_class room = room_of_hosts(bound, resource, wanted);
        int64_t left = MAX(wanted.total - room.total, (wanted.pods - room.pods) * class->size);
        most = MAX(most, left > 0 ? MAX(left, class->size) : 0);
    }
    return most;
}

/* Karpenter does not replace spot with spot, and a replacement that may be spot must be. */
static bool needs_offer_without_spot(const struct consolidation_bound *bound, const uint32_t *nodes,
                                     size_t count)
{
    bool needs = bound->prefers_spot;
    for (size_t i = 0; i < count && needs; i++)
        needs = bound->karpenter->nodes.at[nodes[i]].is_spot &&
                !residents_of_node(bound->karpenter, nodes[i])->minds_capacity_type;
    return needs;
}

/* Whether only a node's room, labels and taints decide if the pod may use it, at its first attempt. */
static bool ignores_other_pods(const struct cluster *cluster, const struct shape *shape)
{
    const struct pod_spec *spec = shape->spec;
    if (shape->spread.len || shape->terms.len || spec->ports.len || shape_claim_count(shape) ||
        spec->node_rules->affinity.preferred.len)
        return false;
    EACH (held, *topology_counts_terms_on(cluster->topology_counts, shape))
        if ((*held)->term->kind == TERM_FORBIDDEN)
            return false;
    return true;
}

static bool only_own_node_has_room(struct consolidation_bound *bound, const struct requests *requests,
                                   uint32_t node)
{
    struct size_class own = { .size = amount_of(requests->needs, RESOURCE_CPU),
                              .least_other = amount_of(requests->needs, RESOURCE_MEMORY) };
    if (own.size == 0)
        return false;
    add_room(&own, bound->karpenter->cluster, RESOURCE_CPU, node);
    return room_of_hosts(bound, RESOURCE_CPU, own).pods == own.pods;
}

/* The node's first pod is sure to go to a booting node if no ready node has room for it, and a booting one
 * has room even after all the pods that are planned before it. */
static bool sends_pod_to_booting_node(struct consolidation_bound *bound, uint32_t node)
{
    const struct planner *planner = &bound->karpenter->planner;
    const struct cluster *cluster = planner->cluster;
    uint32_t pod = residents_of_node(bound->karpenter, node)->first_planned;
    const struct shape *shape = cluster->pods.at[pod].shape;
    if (!ignores_other_pods(cluster, shape) || !only_own_node_has_room(bound, shape->spec->requests, node))
        return false;
    bound->taken.len = 0;
    vec_extend(bound->taken, cluster->catalog->resources.len);
    EACH (planned, bound->moving.pods)
        if (planning_order(cluster, planned->pod, pod) < 0)
            EACH (need, cluster->pods.at[planned->pod].shape->spec->requests->needs)
                *vec_address(bound->taken, need->resource) += need->value;
    const struct node_selector *required = &shape->spec->node_rules->affinity.required;
    struct node_wishes wishes = { shape->spec->node_rules, required->len ? required->at : NULL, NULL, true };
    EACH (index, bound->booting) {
        struct host host = bound->moving.hosts.at[*index];
        host.taken = bound->taken.at;
        if (host_has_room(planner, &host, shape->spec->requests) &&
            host_takes(planner, &host, shape, &wishes))
            return true;
    }
    return false;
}

static bool rest_may_fit_on_cheaper_node(struct consolidation_bound *bound, const uint32_t *nodes,
                                         size_t count)
{
    struct karpenter *karpenter = bound->karpenter;
    int64_t cpu = least_left_over(bound, RESOURCE_CPU, nodes, count);
    int64_t memory = least_left_over(bound, RESOURCE_MEMORY, nodes, count);
    if (!cpu && !memory)
        return true;
    bool without_spot = needs_offer_without_spot(bound, nodes, count);
    double price = 0;
    for (size_t i = 0; i < count; i++)
        price += karpenter->nodes.at[nodes[i]].price;
    for (size_t pool = 0; pool < karpenter->config->pools.len; pool++) {
        struct offer_index *index = &karpenter->planner.indices[pool];
        vec_extend(bound->offers, index->words);
        uint64_t *offers =
            memcpy(vec_address(bound->offers, 0), without_spot ? index->never_spot : index->available,
                   index->words * sizeof *offers);
        if ((!cpu || offers_keep_with_room(index, offers, RESOURCE_CPU, cpu)) &&
            (!memory || offers_keep_with_room(index, offers, RESOURCE_MEMORY, memory)) &&
            is_cheaper(index->pool->offers.at[offers_next(index, offers, 0)].price, price))
            return true;
    }
    return false;
}

bool consolidation_may_succeed(struct consolidation_bound *bound, const uint32_t *nodes, size_t count)
{
    return rest_may_fit_on_cheaper_node(bound, nodes, count) &&
           !(count == 1 && bound->booting.len && sends_pod_to_booting_node(bound, nodes[0]));
}
