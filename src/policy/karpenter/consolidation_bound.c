#include "policy/karpenter/consolidation_bound.h"

#include "base/hash.h"
#include "policy/karpenter/declaration.h"

static bool others_mind_capacity_type(const struct karpenter *karpenter)
{
    bool minds = karpenter->has_terms_on_capacity_type || engine_has_outages(karpenter->engine);
    EACH (pod, karpenter->waiting) {
        const struct shape *shape = karpenter->cluster->pods.at[*pod].shape;
        minds |= shape && shape_minds_capacity_type(karpenter, shape);
    }
    EACH (node, karpenter->present)
        if (karpenter->nodes.at[*node].removal && karpenter->nodes.at[*node].stage != STAGE_LAUNCHED)
            minds |= residents_of_node(karpenter, *node)->minds_capacity_type;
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
    *bound = (struct consolidation_bound){
        .karpenter = karpenter,
        .prefers_spot = !own_flag(&karpenter->run->settings, &spot_to_spot_setting) &&
                        !others_mind_capacity_type(karpenter),
    };
    vec_reserve(bound->hosts, karpenter->present.len);
    EACH (node, karpenter->present)
        if (receives_pods(karpenter, *node))
            vec_push(bound->hosts, *node);
}

void consolidation_bound_release(struct consolidation_bound *bound)
{
    map_release(&bound->room_of_class);
    vec_release(bound->rooms);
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

bool consolidation_may_succeed(struct consolidation_bound *bound, const uint32_t *nodes, size_t count)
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
