/* scale_up.c - which pool grows for the Pending pods, and by how many nodes
 *
 * For each node template, the pods are packed onto new nodes, largest pod first, next to the DaemonSet pods
 * that those nodes would run.  Each result is an option, and the expander picks one option. */
#include "base/hash.h"
#include "base/text.h"
#include "policy/cluster_autoscaler/autoscaler.h"

struct scale_up_option {
    const struct node_template *node_template;
    int32_t nodes, pods;
    index_vec examples;    /* one pod of each shape that it places */
    double per_hour;       /* of one node, for the price expander */
    double waste;          /* the idle share of CPU plus the idle share of memory */
    int32_t nodes_in_zone; /* the number of nodes that are already in the template's zone */
    uint64_t lot;          /* equal within a pool; decides among the pools that tie */
};
typedef VEC(struct scale_up_option) option_list;

struct sized_pod {
    uint32_t pod;
    double size;
};

typedef VEC(struct sized_pod) sized_pods;

static int largest_first(const void *left, const void *right)
{
    const struct sized_pod *a = left;
    const struct sized_pod *b = right;
    return a->size != b->size ? COMPARE(b->size, a->size) : COMPARE(a->pod, b->pod);
}

/* A pod's size is its share of the node's CPU plus its share of the node's memory. */
static sized_pods by_size(const struct cluster *cluster, const index_vec *pods, const struct object *node)
{
    sized_pods sized = { 0 };
    EACH (pod, *pods) {
        double size = 0;
        for (uint32_t resource = RESOURCE_CPU; resource <= RESOURCE_MEMORY; resource++)
            size += (double)amount_of(cluster_pod(cluster, *pod)->shape->spec->requests->needs, resource) /
                    (double)MAX(1, amount_of(node->node->allocatable, resource));
        vec_push(sized, (struct sized_pod){ *pod, size });
    }
    vec_sort(sized, largest_first);
    return sized;
}

static int32_t nodes_in_zone(const struct cluster *cluster, const struct object *node)
{
    sym zone = labels_get(node->labels, cluster->catalog->zone_key);
    int32_t count = 0;
    for (uint32_t other = 0; other < cluster->node_slots; other++)
        count += cluster->nodes[other] &&
                 labels_get(cluster->nodes[other]->labels, cluster->catalog->zone_key) == zone;
    return count;
}

static const char *name_of_pool(const struct autoscaler *autoscaler,
                                const struct node_template *node_template)
{
    return catalog_text(autoscaler->run->catalog, autoscaler->pricing.pools.at[node_template->pool].name);
}

int32_t room_for_nodes(const struct autoscaler *autoscaler)
{
    int32_t most = (int32_t)own_value(&autoscaler->run->settings, &max_nodes_total_setting);
    return most ? MAX(0, most - (int32_t)autoscaler->snapshot.cluster->node_count) : INT32_MAX;
}

static struct scale_up_option empty_option(struct autoscaler *autoscaler,
                                           const struct node_template *node_template)
{
    const struct object *example = autoscaler_new_node(autoscaler, node_template, 0);
    struct scale_up_option option = {
        .node_template = node_template,
        .nodes_in_zone = nodes_in_zone(autoscaler->snapshot.cluster, example),
        .lot = draw(autoscaler->seed, DRAW_NODE_ORDER, hash_text(name_of_pool(autoscaler, node_template)),
                    autoscaler->run->launches.len),
    };
    EACH (expander, autoscaler->pools->expanders)
        if (*expander == EXPAND_PRICE)
            option.per_hour =
                pricing_lookup(autoscaler->run->catalog, &autoscaler->pricing, example).per_hour;
    return option;
}

static struct scale_up_option estimate_option(struct autoscaler *autoscaler,
                                              const struct node_template *node_template,
                                              const index_vec *pods)
{
    struct cluster_snapshot *snapshot = &autoscaler->snapshot;
    uint32_t pool = node_template->pool;
    const struct pool_plan *plan = &autoscaler->pools->plans.at[pool];
    struct scale_up_option option = empty_option(autoscaler, node_template);
    sized_pods sized = by_size(snapshot->cluster, pods, autoscaler_new_node(autoscaler, node_template, 0));
    struct map places = { 0 };
    struct map placed_shapes = { 0 };
    struct map unfit_shapes = { 0 }; /* the shapes that do not fit even a new node */
    index_vec nodes = { 0 };
    size_t start = snapshot->undo.len;
    uint32_t slot = free_slot(autoscaler, pool, 0);
    int32_t most = MIN(plan->max - autoscaler->sizes[pool], room_for_nodes(autoscaler));
    double filled = 0;
    EACH (each, sized) {
        uint32_t shape = cluster_pod(snapshot->cluster, each->pod)->shape->id;
        bool placed = place_on_from(snapshot, &places, each->pod, &nodes);
        if (!placed && (int32_t)nodes.len < most && slot < (uint32_t)plan->max &&
            !map_get(&unfit_shapes, shape)) {
            size_t mark = snapshot->undo.len;
            uint32_t node = add_with_daemons(autoscaler, node_template, slot);
            vec_push(nodes, node);
            placed = cluster_snapshot_place(snapshot, each->pod, &nodes, nodes.len - 1) != NONE;
            slot = free_slot(autoscaler, pool, slot + placed);
            nodes.len -= !placed;
            map_set(&unfit_shapes, shape, !placed);
            cluster_snapshot_undo_to(snapshot, placed ? snapshot->undo.len : mark);
        }
        if (placed && map_add(&placed_shapes, shape, 1) == 1)
            vec_push(option.examples, each->pod);
        option.pods += placed;
        filled += placed ? each->size : 0;
    }
    option.nodes = (int32_t)nodes.len;
    option.waste = 2 - filled / (double)MAX(1, nodes.len);
    cluster_snapshot_undo_to(snapshot, start);
    map_release(&places);
    map_release(&placed_shapes);
    map_release(&unfit_shapes);
    vec_release(nodes);
    vec_release(sized);
    return option;
}

/* Lower is better. */
static double expander_cost(const struct node_pools *pools, enum expander expander,
                            const struct scale_up_option *option)
{
    switch (expander) {
    case EXPAND_LEAST_WASTE:
        return option->waste;
    case EXPAND_MOST_PODS:
        return -option->pods;
    case EXPAND_PRICE:
        return option->per_hour * option->nodes / option->pods;
    case EXPAND_PRIORITY:
        return -(double)pools->plans.at[option->node_template->pool].priority;
    case EXPAND_LEAST_NODES:
        return option->nodes;
    default:
        return (double)option->lot;
    }
}

/* The first expander that tells the options apart, or EXPANDERS. */
static enum expander deciding_expander(const struct node_pools *pools, const struct scale_up_option *a,
                                       const struct scale_up_option *b)
{
    EACH (expander, pools->expanders)
        if (expander_cost(pools, *expander, a) != expander_cost(pools, *expander, b))
            return *expander;
    return EXPANDERS;
}

/* Upstream draws among the pools that tie.  Within a pool it is the cloud that chooses: podsim takes the type
 * with less waste, and then the zone with fewer nodes. */
static bool is_better(const struct node_pools *pools, const struct scale_up_option *a,
                      const struct scale_up_option *b)
{
    enum expander expander = deciding_expander(pools, a, b);
    if (expander != EXPANDERS)
        return expander_cost(pools, expander, a) < expander_cost(pools, expander, b);
    if (a->lot != b->lot)
        return a->lot < b->lot;
    return a->waste != b->waste ? a->waste < b->waste : a->nodes_in_zone < b->nodes_in_zone;
}

/* The best option outside the pool `except`, which may be NONE; or NULL. */
static const struct scale_up_option *best_option(const struct node_pools *pools, const option_list *options,
                                                 uint32_t except)
{
    const struct scale_up_option *best = NULL;
    EACH (option, *options)
        if (option->node_template->pool != except && (!best || is_better(pools, option, best)))
            best = option;
    return best;
}

static bool would_take_any(const struct cluster *cluster, const struct object *example, const index_vec *pods)
{
    EACH (pod, *pods) {
        const struct pod_spec *spec = cluster_pod(cluster, *pod)->shape->spec;
        bool fits = node_rules_select(spec->node_rules, example) &&
                    node_rules_tolerate_node(spec->node_rules, example);
        EACH (need, spec->requests->needs)
            fits &= need->value <= amount_of(example->node->allocatable, need->resource);
        if (fits)
            return true;
    }
    return false;
}

static void add_option(struct autoscaler *autoscaler, const struct node_template *node_template,
                       const index_vec *pods, option_list *options)
{
    uint32_t pool = node_template->pool;
    if (autoscaler->sizes[pool] >= autoscaler->pools->plans.at[pool].max) {
        autoscaler->exhausted[pool] = autoscaler->exhausted[pool] ||
                                      would_take_any(autoscaler->snapshot.cluster,
                                                     autoscaler_new_node(autoscaler, node_template, 0), pods);
        return;
    }
    struct scale_up_option option = estimate_option(autoscaler, node_template, pods);
    if (option.nodes)
        vec_push(*options, option);
}

static const char *describe_choice(struct autoscaler *autoscaler, const option_list *options,
                                   const struct scale_up_option *best, const struct node_template *launched)
{
    static const char *const preferences[] = {
        [EXPAND_LEAST_WASTE] = "left less CPU and memory idle than",
        [EXPAND_MOST_PODS] = "placed more pods than",
        [EXPAND_PRICE] = "cost less for each pod than",
        [EXPAND_PRIORITY] = "has a higher priority than",
        [EXPAND_LEAST_NODES] = "needed fewer nodes than",
        [EXPAND_RANDOM] = "was drawn at random over",
        [EXPANDERS] = "won a random draw after a tie with",
    };
    struct run *run = autoscaler->run;
    const struct scale_up_option *second = best_option(autoscaler->pools, options, best->node_template->pool);
    const struct run_pod *pod = &run->pods.at[*vec_address(best->examples, 0)];
    struct full_name room;
    struct text text = { 0 };
    if (best->pods > 1)
        text_format(&text, "%d Pending pods, such as ", best->pods);
    text_format(&text, "%s/%s%s no node; the pool %s ", catalog_text(run->catalog, pod->namespace),
                run_pod_name(run, pod, &room), best->pods > 1 ? ", fitted" : " fitted",
                name_of_pool(autoscaler, best->node_template));
    if (second)
        text_format(&text, "%s %s", preferences[deciding_expander(autoscaler->pools, best, second)],
                    name_of_pool(autoscaler, second->node_template));
    else
        text_format(&text, "was the only one that could grow to take %s", best->pods > 1 ? "them" : "it");
    if (launched->pool != best->node_template->pool)
        text_format(&text, ", and shared its new nodes with the similar pool %s",
                    name_of_pool(autoscaler, launched));
    const char *why = run_format(run, "%s", text_string(&text));
    text_release(&text);
    return why;
}

static bool suits_every_pod(struct autoscaler *autoscaler, const struct node_template *node_template,
                            const index_vec *pods)
{
    struct cluster_snapshot *snapshot = &autoscaler->snapshot;
    size_t start = snapshot->undo.len;
    uint32_t node =
        add_with_daemons(autoscaler, node_template, free_slot(autoscaler, node_template->pool, 0));
    bool suits = true;
    EACH (pod, *pods)
        suits = suits && framework_first_fit(snapshot->framework, *pod, 0,
                                             &(index_vec){ .at = &node, .len = 1 }, 0) != NONE;
    cluster_snapshot_undo_to(snapshot, start);
    return suits;
}

/* One of the templates among which a scale-up is shared. */
struct recipient {
    const struct node_template *node_template;
    int32_t nodes_in_zone;
    const char *why;
};
typedef VEC(struct recipient) recipient_list;

static recipient_list recipients_of(struct autoscaler *autoscaler, const option_list *options,
                                    const struct scale_up_option *best)
{
    recipient_list recipients = { 0 };
    vec_push(recipients, (struct recipient){ best->node_template, best->nodes_in_zone, NULL });
    if (!own_flag(&autoscaler->run->settings, &balance_setting))
        return recipients;
    EACH (option, *options)
        if (option != best && templates_are_similar(autoscaler, best->node_template, option->node_template) &&
            suits_every_pod(autoscaler, option->node_template, &best->examples))
            vec_push(recipients, (struct recipient){ option->node_template, option->nodes_in_zone, NULL });
    return recipients;
}

/* The smallest pool, and in it the zone with the fewest nodes. */
static size_t smallest_recipient(const struct autoscaler *autoscaler, const recipient_list *recipients)
{
    const struct recipient *smallest = recipients->at;
    EACH (each, *recipients) {
        int order = COMPARE(autoscaler->sizes[each->node_template->pool],
                            autoscaler->sizes[smallest->node_template->pool]);
        if (order < 0 || (order == 0 && each->nodes_in_zone < smallest->nodes_in_zone))
            smallest = each;
    }
    return (size_t)(smallest - recipients->at);
}

static bool carry_out(struct autoscaler *autoscaler, const option_list *options,
                      const struct scale_up_option *best)
{
    recipient_list recipients = recipients_of(autoscaler, options, best);
    int32_t launched = 0;
    while (launched < best->nodes && recipients.len) {
        size_t index = smallest_recipient(autoscaler, &recipients);
        struct recipient *recipient = &recipients.at[index];
        if (!recipient->why)
            recipient->why = describe_choice(autoscaler, options, best, recipient->node_template);
        recipient->nodes_in_zone++;
        if (launch_in_pool(autoscaler, recipient->node_template, recipient->why))
            launched++;
        else
            vec_remove(recipients, index);
    }
    vec_release(recipients);
    return launched;
}

bool grow_for_pods(struct autoscaler *autoscaler, const index_vec *pods)
{
    option_list options = { 0 };
    if (pods->len == 0)
        return false;
    EACH (plan, autoscaler->pools->plans)
        EACH (node_template, plan->node_templates)
            if (can_come_up(autoscaler, node_template))
                add_option(autoscaler, node_template, pods, &options);
    const struct scale_up_option *best = best_option(autoscaler->pools, &options, NONE);
    bool grew = best && carry_out(autoscaler, &options, best);
    if (grew && autoscaler->shrank)
        autoscaler_count_reversal(autoscaler);
    autoscaler->shrank &= !grew;
    EACH (option, options)
        vec_release(option->examples);
    vec_release(options);
    return grew;
}
