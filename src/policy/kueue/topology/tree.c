/* tree.c - sort a flavor's nodes into domains, and count the room in each */
#include "base/text.h"
#include "policy/kueue/topology/topology.h"

void topology_usage_release(struct topology_usage *usage)
{
    EACH (tree, usage->trees) {
        EACH (level, tree->levels)
            vec_release(*level);
        vec_release(tree->levels);
        vec_release(tree->nodes);
    }
    vec_release(usage->trees);
    vec_release(usage->placed);
    vec_release(usage->resident);
}

static void cover_nodes(struct topology_usage *usage, size_t nodes)
{
    vec_extend(usage->placed, nodes * usage->resources);
    vec_extend(usage->resident, nodes * usage->resources);
}

void topology_usage_apply(struct topology_usage *usage, const placements *list, int sign)
{
    EACH (placement, *list) {
        cover_nodes(usage, placement->node + 1);
        EACH (need, placement->requests->needs)
            *vec_address(usage->placed, placement->node * usage->resources + need->resource) +=
                need->value * placement->count * sign;
    }
}

void topology_usage_count_resident(struct topology_usage *usage, uint32_t node,
                                   const struct requests *requests, int sign)
{
    cover_nodes(usage, node + 1);
    EACH (need, requests->needs)
        *vec_address(usage->resident, node * usage->resources + need->resource) += need->value * sign;
}

static bool is_in_flavor(const struct flavor *flavor, const struct object *node)
{
    if (!node || node->node->unschedulable)
        return false;
    EACH (label, *flavor->labels)
        if (labels_get(node->labels, label->key) != label->value)
            return false;
    EACH (level, flavor->levels)
        if (labels_get(node->labels, *level) == NONE)
            return false;
    return true;
}

static bool is_ready(const struct catalog *catalog, const struct object *node)
{
    EACH (taint, node->node->taints)
        if (is_one_of(catalog_text(catalog, taint->key), NOT_READY_TAINT " " UNREACHABLE_TAINT))
            return false;
    return true;
}

/* Kueue looks at taints and selectors only if the lowest level is the host. */
static bool takes_pods(const struct catalog *catalog, const struct flavor *flavor, const struct pod_set *set,
                       const struct object *node)
{
    const struct node_rules *rules = set->spec->node_rules;
    if (vec_last(flavor->levels) != catalog->hostname_key)
        return true;
    EACH (taint, node->node->taints)
        if (taint->effect != EFFECT_PREFER_NO_SCHEDULE && !node_rules_tolerate(rules, taint) &&
            !node_rules_tolerate(flavor->rules, taint))
            return false;
    return node_rules_select(rules, node);
}

bool topology_node_suits(const struct catalog *catalog, const struct flavor *flavor,
                         const struct pod_set *set, const struct object *node)
{
    return is_in_flavor(flavor, node) && is_ready(catalog, node) && takes_pods(catalog, flavor, set, node);
}

/* The first level at which the nodes are in different domains, or the number of levels. */
static size_t parting_level(const struct flavor *flavor, const struct object *a, const struct object *b)
{
    size_t level = 0;
    while (level < flavor->levels.len &&
           labels_get(a->labels, flavor->levels.at[level]) == labels_get(b->labels, flavor->levels.at[level]))
        level++;
    return level;
}

bool topology_same_domain(const struct topology_usage *usage, const struct flavor *flavor, uint32_t a,
                          uint32_t b)
{
    const struct object *first = cluster_object(usage->cluster, KIND_NODE, a);
    const struct object *second = cluster_object(usage->cluster, KIND_NODE, b);
    return first && second && parting_level(flavor, first, second) == flavor->levels.len;
}

struct node_order {
    const struct cluster *cluster;
    const struct flavor *flavor;
};

static int by_level_values(const void *left, const void *right, void *context)
{
    const struct node_order *order = context;
    const struct catalog *catalog = order->cluster->catalog;
    const struct object *a = order->cluster->nodes[*(const uint32_t *)left];
    const struct object *b = order->cluster->nodes[*(const uint32_t *)right];
    size_t level = parting_level(order->flavor, a, b);
    if (level == order->flavor->levels.len)
        return catalog_node_order(catalog, a->id, b->id);
    sym key = order->flavor->levels.at[level];
    return strcmp(catalog_text(catalog, labels_get(a->labels, key)),
                  catalog_text(catalog, labels_get(b->labels, key)));
}

static void add_node(struct topology_tree *tree, uint32_t position, size_t first_new_level)
{
    for (size_t level = tree->levels.len; level-- > 0;) {
        domain_list *domains = &tree->levels.at[level];
        uint32_t end = level + 1 == tree->levels.len ? position + 1 : (uint32_t)domains[1].len;
        if (level >= first_new_level)
            vec_push(*domains, (struct domain){ .first = end - 1 });
        vec_address(*domains, domains->len - 1)->end = end;
    }
}

static struct topology_tree *tree_of(struct topology_usage *usage, const struct flavor *flavor)
{
    const struct cluster *cluster = usage->cluster;
    cover_nodes(usage, cluster->node_slots);
    vec_extend(usage->trees, flavor->index + (size_t)1);
    struct topology_tree *tree = vec_address(usage->trees, flavor->index);
    if (tree->built_at == cluster->nodes_revision + 1)
        return tree;
    tree->built_at = cluster->nodes_revision + 1;
    tree->nodes.len = 0;
    vec_extend(tree->levels, flavor->levels.len);
    EACH (level, tree->levels)
        level->len = 0;
    for (uint32_t node = 0; node < cluster->node_slots; node++)
        if (is_in_flavor(flavor, cluster->nodes[node]) && is_ready(cluster->catalog, cluster->nodes[node]))
            vec_push(tree->nodes, node);
    vec_sort_with(tree->nodes, by_level_values, &(struct node_order){ cluster, flavor });
    EACH (node, tree->nodes)
        add_node(tree, (uint32_t)(node - tree->nodes.at),
                 node == tree->nodes.at
                     ? 0
                     : parting_level(flavor, cluster->nodes[node[-1]], cluster->nodes[*node]));
    return tree;
}

static int64_t spare_in(const struct topology_usage *usage, const struct topology_tree *tree,
                        const struct domain *leaf, uint32_t resource, bool as_if_empty)
{
    int64_t spare = 0;
    for (uint32_t position = leaf->first; position < leaf->end; position++) {
        uint32_t node = tree->nodes.at[position];
        size_t cell = node * usage->resources + resource;
        spare += cluster_spare(usage->cluster, resource, node) + usage->resident.at[cell] -
                 (as_if_empty ? 0 : usage->placed.at[cell]);
    }
    return spare;
}

static int64_t taken_earlier(const struct topology_search *search, uint32_t node, uint32_t resource)
{
    int64_t taken = 0;
    if (search->earlier)
        EACH (placement, *search->earlier)
            if (placement->node == node)
                taken += placement->count * amount_of(placement->requests->needs, resource);
    return taken;
}

static bool is_beside(const struct topology_search *search, const struct object *node)
{
    size_t level = search->beside ? parting_level(search->flavor, search->beside, node) : 0;
    while (level > 0 && search->flavor->levels.at[level - 1] != search->set->topology.level)
        level--;
    return !search->beside || level > 0;
}

static int64_t room_in_leaf(const struct topology_usage *usage, const struct topology_tree *tree,
                            const struct domain *leaf, const struct topology_search *search)
{
    const struct object *node = usage->cluster->nodes[tree->nodes.at[leaf->first]];
    int64_t room = INT32_MAX;
    EACH (need, search->set->spec->requests->needs) {
        int64_t spare = spare_in(usage, tree, leaf, need->resource, search->as_if_empty) -
                        taken_earlier(search, node->id, need->resource);
        if (spare < need->value)
            return 0;
        room = MIN(room, spare / need->value);
    }
    return takes_pods(usage->cluster->catalog, search->flavor, search->set, node) && is_beside(search, node)
               ? room
               : 0;
}

struct topology_tree *topology_measure(struct topology_usage *usage, const struct topology_search *search)
{
    struct topology_tree *tree = tree_of(usage, search->flavor);
    EACH (leaf, vec_last(tree->levels))
        leaf->room = room_in_leaf(usage, tree, leaf, search);
    for (size_t level = tree->levels.len - 1; level-- > 0;) {
        EACH (domain, tree->levels.at[level]) {
            domain->room = 0;
            for (uint32_t child = domain->first; child < domain->end; child++)
                domain->room += tree->levels.at[level + 1].at[child].room;
        }
    }
    return tree;
}

bool topology_usage_holds(struct topology_usage *usage, const placements *list)
{
    EACH (placement, *list) {
        const struct topology_tree *tree = tree_of(usage, placement->flavor);
        EACH (leaf, vec_last(tree->levels)) {
            if (tree->nodes.at[leaf->first] != placement->node)
                continue;
            EACH (need, placement->requests->needs)
                if (spare_in(usage, tree, leaf, need->resource, false) < 0)
                    return false;
        }
    }
    return true;
}
