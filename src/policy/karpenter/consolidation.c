/* consolidation.c - the methods of disruption: which nodes can go, and what would replace them */
#include <math.h>

#include "base/hash.h"
#include "policy/karpenter/consolidation_bound.h"
#include "policy/karpenter/declaration.h"

/* Upstream's constants. */
enum { MOST_NODES_AT_ONCE = 101, FEWEST_CHEAPER_SPOT_TYPES = 15 };

/* Each try also plans the pods that are on their way to a node, and upstream ends a slow search by the clock.
 * podsim ends it once it has planned this many such pods.  The next look starts again. */
enum { MOST_MOVING_PODS_PLANNED = 20000 };

void command_release(struct command *command)
{
    vec_release(command->nodes);
    vec_release(command->replacements);
    plan_release(&command->plan);
}

static bool has_spot_offer(const struct new_node *node)
{
    EACH_OFFER (offer, node->index, node->offers)
        if (node->index->pool->offers.at[offer].is_spot)
            return true;
    return false;
}

/* Keep the types of which even the dearest offer is below the price, and return how many they are.  A node
 * that may be spot must be, so that a shortage of spot capacity cannot raise the price. */
static size_t keep_cheaper_types(struct new_node *node, double price)
{
    const struct offer *offers = node->index->pool->offers.at;
    bool is_spot = has_spot_offer(node);
    struct map too_dear = { 0 };
    struct map kept = { 0 };
    EACH_OFFER (offer, node->index, node->offers) {
        if (offers[offer].is_spot != is_spot)
            offers_put(node->offers, offer, false);
        else if (!is_cheaper(offers[offer].price, price))
            map_set(&too_dear, offers[offer].type->name, 1);
    }
    EACH_OFFER (offer, node->index, node->offers) {
        if (map_get(&too_dear, offers[offer].type->name))
            offers_put(node->offers, offer, false);
        else
            map_set(&kept, offers[offer].type->name, 1);
    }
    size_t count = kept.count;
    map_release(&too_dear);
    map_release(&kept);
    return count;
}

/* To replace several nodes with one of their own types is only to delete the others, with more disruption.
 * Return the lowest price of such a type, or infinity. */
static double price_of_same_type(const struct karpenter *karpenter, const struct command *command,
                                 const struct new_node *replacement)
{
    struct map types = { 0 };
    double price = INFINITY;
    EACH_OFFER (offer, replacement->index, replacement->offers)
        map_set(&types, replacement->index->pool->offers.at[offer].type->name, 1);
    EACH (node, command->nodes) {
        const struct known_node *known = &karpenter->nodes.at[*node];
        if (known->type && map_get(&types, known->type->name))
            price = MIN(price, known->price);
    }
    map_release(&types);
    return price;
}

/* Return why the replacement is not worth launching, or else narrow it to the cheaper offers. */
static const char *narrow_replacement(const struct karpenter *karpenter, struct command *command)
{
    struct new_node *replacement = &command->plan.new_nodes.at[0];
    bool is_spot_to_spot = has_spot_offer(replacement);
    double price = 0;
    EACH (node, command->nodes) {
        price += karpenter->nodes.at[*node].price;
        is_spot_to_spot &= karpenter->nodes.at[*node].is_spot;
    }
    if (is_spot_to_spot && !own_flag(&karpenter->run->settings, &spot_to_spot_setting))
        return "its pods need a new node, and Karpenter does not replace a spot node with another "
               "(karpenter.spotToSpotConsolidation)";
    size_t types = keep_cheaper_types(replacement, price);
    if (types && command->method == METHOD_MULTI_NODE)
        types = keep_cheaper_types(replacement, price_of_same_type(karpenter, command, replacement));
    if (types == 0)
        return price > 0 ? "its pods do not all fit on other nodes, and no cheaper node would hold the rest"
                         : "its pods do not all fit on other nodes, and it has no price to beat";
    if (!offers_meet_min_values(replacement->index, replacement->offers))
        return "too few cheaper types would hold its pods to meet the NodePool's minValues";
    if (is_spot_to_spot && command->nodes.len == 1 && types < FEWEST_CHEAPER_SPOT_TYPES)
        return "fewer than 15 cheaper spot types would hold its pods";
    return NULL;
}

/* A pod that was already Pending does not stand in the way. */
struct hindrance plan_command(struct karpenter *karpenter, struct command *command)
{
    struct hindrance hindrance = { NULL, NONE, NEVER };
    command->plan = plan_without(karpenter, command);
    if (command->plan.needs_one_node && command->plan.new_nodes.len > 1)
        return (struct hindrance){ "its pods would need more than one new node", NONE, NEVER };
    EACH (planned, command->plan.pods) {
        if (planned->need != NEED_PENDING && planned->shortfall != SHORT_OF_NOTHING)
            return (struct hindrance){ "a pod would fit on no other node, existing or new", planned->pod,
                                       NEVER };
        if (planned->need == NEED_CANDIDATE_NODE && planned->host != NONE &&
            command->plan.hosts.at[planned->host].is_booting)
            return (struct hindrance){ "a pod would move to a node that is still booting", planned->pod,
                                       NEVER };
    }
    if (command->method == METHOD_DRIFT || command->plan.new_nodes.len == 0)
        return hindrance;
    hindrance.reason = narrow_replacement(karpenter, command);
    return hindrance;
}

/* Replace `best` if the nodes can go. */
static bool try_nodes(struct consolidation_bound *bound, struct command *best, const uint32_t *nodes,
                      size_t count)
{
    struct karpenter *karpenter = bound->karpenter;
    if (best->method != METHOD_DRIFT && !karpenter->reference &&
        !consolidation_may_succeed(bound, nodes, count))
        return false;
    struct command command = { .method = best->method };
    for (size_t i = 0; i < count; i++)
        vec_push(command.nodes, nodes[i]);
    bool works = !plan_command(karpenter, &command).reason;
    command_release(works ? best : &command);
    if (works)
        *best = command;
    return works;
}

/* A binary search for the longest start of the list that can go at once. */
static void find_several(struct consolidation_bound *bound, struct command *command,
                         const index_vec *candidates)
{
    for (size_t fewest = 2, most = MIN(candidates->len, MOST_NODES_AT_ONCE); fewest <= most;) {
        size_t count = (fewest + most) / 2;
        if (try_nodes(bound, command, candidates->at, count))
            fewest = count + 1;
        else
            most = count - 1;
    }
}

struct turn {
    uint64_t order;
    uint32_t node;
};

static int in_turn(const void *left, const void *right)
{
    const struct turn *a = left;
    const struct turn *b = right;
    return a->order != b->order ? COMPARE(a->order, b->order) : COMPARE(a->node, b->node);
}

/* The pools take turns, in an order that upstream leaves to chance. */
static void find_one(struct consolidation_bound *bound, struct command *command, const index_vec *candidates)
{
    struct karpenter *karpenter = bound->karpenter;
    VEC(struct turn) turns = { 0 };
    struct map seen = { 0 };
    struct map blocked = { 0 };
    EACH (node, *candidates) {
        const struct node_pool *pool = pool_of_node(karpenter, *node);
        int64_t round = map_add(&seen, pool->name, 1);
        if (round == 1)
            map_set(&blocked, pool->name, disruptions_allowed(karpenter, pool, command->method) == 0);
        uint64_t drawn =
            draw(karpenter->seed, DRAW_POOL_ORDER,
                 hash_text(catalog_text(karpenter->run->catalog, pool->name)), karpenter->commands_begun);
        if (!map_get(&blocked, pool->name))
            vec_push(turns, (struct turn){ key_pair((uint32_t)round, (uint32_t)drawn), *node });
    }
    vec_sort(turns, in_turn);
    for (size_t i = 0; i < turns.len && i * karpenter->moving_pods <= MOST_MOVING_PODS_PLANNED; i++)
        if (try_nodes(bound, command, &turns.at[i].node, 1))
            break;
    vec_release(turns);
    map_release(&seen);
    map_release(&blocked);
}

struct command find_command(struct karpenter *karpenter, enum disruption_method method)
{
    struct command command = { .method = method };
    index_vec candidates = list_candidates(karpenter, method);
    if (method == METHOD_EMPTINESS || method == METHOD_MULTI_NODE)
        keep_within_budgets(karpenter, method, &candidates);
    if (method == METHOD_EMPTINESS || candidates.len == 0)
        return (struct command){ .method = method, .nodes = candidates };
    struct consolidation_bound bound;
    consolidation_bound_init(&bound, karpenter);
    if (method == METHOD_MULTI_NODE)
        find_several(&bound, &command, &candidates);
    else
        find_one(&bound, &command, &candidates);
    consolidation_bound_release(&bound);
    vec_release(candidates);
    return command;
}
