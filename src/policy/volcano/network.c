#include "policy/volcano/network.h"

void network_init(struct network *network, const struct hyper_node_tree *tree, struct cluster *view)
{
    size_t resources = view->catalog->resources.len;
    *network = (struct network){ .tree = tree,
                                 .view = view,
                                 .at = ARENA_NEW(&view->arena, struct hyper_node, tree->all.len) };
    EACH (spec, tree->all) {
        struct hyper_node *hyper_node = &network->at[spec - tree->all.at];
        hyper_node->allocatable = ARENA_NEW(&view->arena, double, resources);
        hyper_node->used = ARENA_NEW(&view->arena, double, resources);
        hyper_node->future_idle = ARENA_NEW(&view->arena, double, resources);
        hyper_node->patterns = ARENA_NEW(&view->arena, regex_t, spec->nodes.len);
        for (size_t i = 0; i < spec->nodes.len; i++)
            if (spec->nodes.at[i].pattern)
                go_pattern_compile(&hyper_node->patterns[i],
                                   catalog_text(view->catalog, spec->nodes.at[i].pattern));
    }
}

void network_release(struct network *network)
{
    EACH (spec, network->tree->all) {
        struct hyper_node *hyper_node = &network->at[spec - network->tree->all.at];
        vec_release(hyper_node->nodes);
        for (size_t i = 0; i < spec->nodes.len; i++)
            if (spec->nodes.at[i].pattern)
                regfree(&hyper_node->patterns[i]);
    }
    vec_release(network->places);
}

static bool selects(const struct network *network, uint32_t id, const struct object *node)
{
    const struct hyper_node_spec *spec = &network->tree->all.at[id];
    const char *name = catalog_text(network->view->catalog, node->name);
    EACH (member, spec->nodes)
        if (member->name == node->name || selector_matches(&member->labels, node->labels) ||
            (member->pattern &&
             regexec(&network->at[id].patterns[member - spec->nodes.at], name, 0, NULL, 0) == 0))
            return true;
    return false;
}

static uint32_t find_place(const struct network *network, const struct object *node, struct notes *notes)
{
    uint32_t found = NONE;
    for (uint32_t id = 0; id < network->tree->top; id++) {
        if (!selects(network, id, node))
            continue;
        found = found == NONE ? id : found;
        notes_add(
            notes, NOTE_GUESS, !hyper_node_contains(network, id, found),
            catalog_text(network->view->catalog, node->name),
            "times a node is in two unrelated HyperNodes, and podsim keeps it in the first by tier and name");
    }
    return found == NONE ? network->tree->top : found;
}

static void list_nodes(struct network *network, struct notes *notes)
{
    const struct cluster *view = network->view;
    network->listed_at = view->nodes_revision + 1;
    while (network->places.len < view->node_slots)
        vec_push(network->places, (struct node_place){ NULL, network->tree->top });
    for (uint32_t id = 0; id <= network->tree->top; id++)
        network->at[id].nodes.len = 0;
    EACH (node, view->nodes_by_rank) {
        const struct object *version = view->nodes[*node];
        struct node_place *place = vec_address(network->places, *node);
        if (!version)
            continue;
        if (!place->version || place->version->labels != version->labels)
            *place = (struct node_place){ version, find_place(network, version, notes) };
        for (uint32_t id = place->hyper_node; id != NONE; id = network->tree->all.at[id].parent)
            vec_push(network->at[id].nodes, *node);
    }
}

static void sum_amounts(const struct cluster *view, const struct room *room, struct hyper_node *hyper_node)
{
    for (uint32_t resource = 0; resource < view->catalog->resources.len; resource++) {
        hyper_node->allocatable[resource] = hyper_node->used[resource] = hyper_node->future_idle[resource] =
            0;
        EACH (node, hyper_node->nodes) {
            hyper_node->allocatable[resource] += (double)view->allocatable[resource][*node];
            hyper_node->used[resource] += (double)view->used[resource][*node];
            hyper_node->future_idle[resource] += (double)room_future_idle(room, view, resource, *node);
        }
    }
}

void network_open(struct network *network, const struct room *room, struct notes *notes)
{
    if (network->listed_at != network->view->nodes_revision + 1)
        list_nodes(network, notes);
    for (uint32_t id = 0; network->tree->top && id <= network->tree->top; id++)
        sum_amounts(network->view, room, &network->at[id]);
}

void network_note_empty(const struct network *network, struct notes *notes)
{
    for (uint32_t id = 0; network->listed_at && id < network->tree->top; id++)
        notes_add(notes, NOTE_WARNING, network->at[id].nodes.len == 0,
                  catalog_text(network->view->catalog, network->tree->all.at[id].name),
                  "HyperNodes have no node when the run ends; check their selectors");
}

void network_use(struct network *network, uint32_t node, amounts needs, int sign)
{
    if (network->tree->top == 0 || !network->view->nodes[node])
        return;
    for (uint32_t id = hyper_node_of(network, node); id != NONE; id = network->tree->all.at[id].parent)
        EACH (need, needs)
            network->at[id].used[need->resource] += (double)(sign * need->value);
}

/* Volcano stays below the highest allowed ancestor of the tasks that have a node.  NONE if there is no such
 * HyperNode inside the search's own bounds. */
static uint32_t search_root(const struct network *network, const struct hyper_node_search *search)
{
    uint32_t allowed = NONE;
    if (search->occupied == NONE)
        return search->within;
    for (uint32_t id = search->occupied; id != NONE && hyper_node_tier(network, id) <= search->highest_tier;
         id = network->tree->all.at[id].parent)
        allowed = id;
    if (allowed == NONE || hyper_node_contains(network, search->within, allowed))
        return allowed;
    return hyper_node_contains(network, allowed, search->within) ? search->within : NONE;
}

static bool is_large_enough(const struct network *network, const struct hyper_node_search *search,
                            uint32_t id)
{
    const double *room = search->by_eviction ? network->at[id].allocatable : network->at[id].future_idle;
    if (search->occupied != NONE || network->tree->top == 0)
        return true;
    for (uint32_t resource = 0; resource < network->view->catalog->resources.len; resource++)
        if (search->needed[resource] > MAX(room[resource], 0))
            return false;
    return true;
}

void network_search(const struct network *network, const struct hyper_node_search *search, index_vec *found)
{
    found->len = 0;
    if (search->highest_tier == ANY_TIER) {
        vec_push(*found, search->within);
        return;
    }
    uint32_t root = search_root(network, search);
    for (uint32_t id = 0; root != NONE && id <= root && hyper_node_tier(network, id) <= search->highest_tier;
         id++)
        if (hyper_node_contains(network, root, id) && is_large_enough(network, search, id))
            vec_push(*found, id);
}
