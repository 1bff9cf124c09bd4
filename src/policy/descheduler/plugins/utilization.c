#include "policy/descheduler/plugins/utilization.h"

double utilization_read_percent(const struct args_reading *reading, const char *field, struct child entry)
{
    double percent = 0;
    if (parse_real(value_text(entry.value), &percent) && percent >= 0 && percent <= 100)
        return percent;
    decode_fail(reading->decoder, field, "%s.%s is \"%s\"; write a number from 0 to 100", field, entry.key,
                value_text(entry.value));
    return 0;
}

struct utilization utilization_read(const struct args_reading *reading, struct value args)
{
    struct decoder *decoder = reading->decoder;
    struct utilization rules = { .thresholds = { { .resource = RESOURCE_CPU },
                                                 { .resource = RESOURCE_MEMORY },
                                                 { .resource = RESOURCE_PODS } },
                                 .threshold_count = 3,
                                 .most_per_node = UNLIMITED };
    size_t count = value_length(value_at(args, "thresholds"));
    if (count == 0 || count > MOST_THRESHOLDS - rules.threshold_count) {
        decode_fail(decoder, reading->name,
                    "thresholds names %zu resources; give from 1 to %zu, as in cpu: 20", count,
                    MOST_THRESHOLDS - rules.threshold_count);
        return rules;
    }
    EACH_CHILD (entry, value_at(args, "thresholds")) {
        size_t known = decoder->catalog->resources.len;
        uint32_t resource = catalog_resource(decoder->catalog, entry.key);
        struct threshold *threshold = rules.thresholds;
        while (threshold < rules.thresholds + rules.threshold_count && threshold->resource != resource)
            threshold++;
        rules.threshold_count += threshold == rules.thresholds + rules.threshold_count;
        *threshold =
            (struct threshold){ resource, true, utilization_read_percent(reading, "thresholds", entry), 0 };
        if (resource >= known)
            args_warn(reading, entry.key,
                      "name a resource that no node has, so no node has room and nothing is evicted; check "
                      "the resource's name");
    }
    for (size_t i = 0; i < rules.threshold_count; i++)
        rules.thresholds[i].high = 100;
    rules.fewest_nodes = decode_integer(decoder, args, "numberOfNodes", 0, 0, INT32_MAX);
    rules.namespaces = args_choice_lists(reading, args, "evictableNamespaces", false);
    if (rules.namespaces.include.len)
        decode_fail(decoder, "include", "evictableNamespaces.include is not supported here; write exclude");
    return rules;
}

double utilization_percent(const struct cluster *cluster, uint32_t resource, uint32_t node)
{
    int64_t allocatable = cluster->allocatable[resource][node];
    return allocatable ? 100 * (double)cluster->used[resource][node] / (double)allocatable : 0;
}

bool utilization_is_low(const struct utilization *rules, const struct cluster *cluster, uint32_t node)
{
    for (const struct threshold *threshold = rules->thresholds;
         threshold < rules->thresholds + rules->threshold_count; threshold++)
        if (threshold->named && utilization_percent(cluster, threshold->resource, node) > threshold->low)
            return false;
    return true;
}

bool utilization_has_enough_low(struct pass *pass, const struct utilization *rules, size_t low)
{
    if (low == 0)
        pass_explain(
            pass,
            rules->empties
                ? "no node is under all of `thresholds`"
                : "no schedulable node is under all of `thresholds`, so no node is a target to move pods to");
    else if (low <= (size_t)rules->fewest_nodes)
        pass_explain(pass, "no more than `numberOfNodes` nodes are under `thresholds`");
    return low > (size_t)rules->fewest_nodes;
}

struct moving {
    struct pass *pass;
    const struct utilization *rules;
    const index_vec *destinations;
    double room[MOST_THRESHOLDS];    /* summed over all destination nodes */
    int64_t excess[MOST_THRESHOLDS]; /* above the high threshold, on the current source node */
};

/* The amount that a node can take before it reaches its high threshold.  Negative if the node is above the
 * threshold. */
static int64_t headroom(const struct cluster *cluster, const struct threshold *threshold, uint32_t node)
{
    int64_t cap = (int64_t)(threshold->high * (double)cluster->allocatable[threshold->resource][node] / 100);
    return cap - cluster->used[threshold->resource][node];
}

static bool should_go_on(const struct moving *moving)
{
    bool overfull = moving->rules->empties;
    for (size_t i = 0; i < moving->rules->threshold_count; i++) {
        if (moving->room[i] <= 0)
            return false;
        overfull |= moving->excess[i] > 0;
    }
    return overfull;
}

/* Upstream's check is stricter than a scheduler's.  Taints of every effect count, and the pod needs at least
 * as many tolerations as the node has taints. */
static bool tolerates_a_destination(const struct moving *moving, const struct node_rules *rules)
{
    EACH (node, *moving->destinations) {
        const struct node_spec *spec = moving->pass->cluster->nodes[*node]->node;
        bool tolerated = rules->tolerations.len >= spec->taints.len;
        EACH (taint, spec->taints)
            tolerated &= node_rules_tolerate(rules, taint);
        if (tolerated)
            return true;
    }
    return false;
}

static bool is_candidate(const struct moving *moving, struct pod_info *info)
{
    const struct utilization *rules = moving->rules;
    bool concerned = !rules->only_named;
    for (size_t i = 0; i < rules->threshold_count && !concerned; i++)
        concerned = rules->thresholds[i].named &&
                    amount_of(info->shape->spec->requests->needs, rules->thresholds[i].resource);
    return concerned && choice_lists_allow(&rules->namespaces, info->shape->namespace) &&
           pass_allows(moving->pass, info, pass_filter(moving->pass, info));
}

/* Whether the pod would take each of the nodes, other than its own, over the high threshold. */
static bool overfills_all(const struct moving *moving, const struct pod_info *info, const index_vec *nodes,
                          bool alone)
{
    const struct cluster *cluster = moving->pass->cluster;
    EACH (node, *nodes) {
        bool overfills = *node == info->node && !alone;
        for (size_t i = 0; i < moving->rules->threshold_count; i++) {
            const struct threshold *threshold = &moving->rules->thresholds[i];
            int64_t room =
                headroom(cluster, threshold, *node) + (alone ? cluster->used[threshold->resource][*node] : 0);
            overfills |=
                threshold->named && amount_of(info->shape->spec->requests->needs, threshold->resource) > room;
        }
        if (!overfills)
            return false;
    }
    return true;
}

/* No scheduler can end a loop in which every node would be overutilized with the pod. */
static void check_for_loop(const struct moving *moving, const struct pod_info *info)
{
    struct pass *pass = moving->pass;
    if (moving->rules->empties || pass_is_dry(pass) ||
        !overfills_all(moving, info, moving->destinations, false) ||
        !overfills_all(moving, info, &pass->nodes, false))
        return;
    const char *reason = overfills_all(moving, info, &pass->nodes, true)
                             ? "the pod alone is over `targetThresholds` on every node"
                             : "the pod takes any node that it moves to over `targetThresholds`";
    vec_push(pass->run->obstacles, (struct run_obstacle){ pass->strategy->name, GOAL_END_LOOP, info->node,
                                                          info->pod, reason, NULL });
}

static enum evict_result move_pod(struct moving *moving, struct pod_info *info)
{
    struct pass *pass = moving->pass;
    const struct pod_spec *spec = info->shape->spec;
    if (!pass_allows(pass, info,
                     tolerates_a_destination(moving, spec->node_rules) ? pass_prefilter(pass, info)
                                                                       : FITS_NOWHERE))
        return NOT_EVICTED;
    enum evict_result result = pass_evict(pass, info);
    if (result == EVICTED)
        check_for_loop(moving, info);
    for (size_t i = 0; result == EVICTED && i < moving->rules->threshold_count; i++) {
        int64_t amount = amount_of(spec->requests->needs, moving->rules->thresholds[i].resource);
        moving->room[i] -= (double)amount;
        moving->excess[i] -= amount;
    }
    return result;
}

/* Return false when maxNoOfPodsToEvictTotal is reached. */
static bool evict_from_node(struct moving *moving, uint32_t node, pod_info_list *pods)
{
    const struct utilization *rules = moving->rules;
    for (size_t i = 0; i < rules->threshold_count; i++)
        moving->excess[i] = -headroom(moving->pass->cluster, &rules->thresholds[i], node);
    if (!should_go_on(moving))
        return true;
    size_t kept = 0;
    pod_index_on_node(&moving->pass->pod_index, node, pods);
    EACH (info, *pods)
        if (is_candidate(moving, *info))
            pods->at[kept++] = *info;
    pods->len = kept;
    vec_sort(*pods, pods_by_importance);
    enum evict_result result = NOT_EVICTED;
    int32_t moved = 0;
    for (size_t i = 0; i < kept && (result == EVICTED || result == NOT_EVICTED) &&
                       moved != rules->most_per_node && should_go_on(moving);
         i++) {
        result = move_pod(moving, pods->at[i]);
        moved += result == EVICTED;
    }
    return result != TOTAL_LIMIT_REACHED;
}

/* Upstream sorts by the sum of millicores, bytes and pods, so in practice memory decides the order. */
static int by_size(const void *left, const void *right, void *context)
{
    const struct moving *moving = context;
    const struct pass *pass = moving->pass;
    uint32_t a = *(const uint32_t *)left;
    uint32_t b = *(const uint32_t *)right;
    int64_t larger_by = 0;
    for (size_t i = 0; i < moving->rules->threshold_count; i++) {
        const int64_t *used = pass->cluster->used[moving->rules->thresholds[i].resource];
        larger_by += used[a] - used[b];
    }
    if (larger_by == 0)
        return COMPARE(pass->position[a], pass->position[b]);
    return moving->rules->empties ? COMPARE(larger_by, 0) : COMPARE(0, larger_by);
}

void utilization_move(struct pass *pass, const struct utilization *rules, index_vec *sources,
                      const index_vec *destinations)
{
    struct moving moving = { .pass = pass, .rules = rules, .destinations = destinations };
    pod_info_list pods = { 0 };
    if (sources->len == 0)
        return;
    for (size_t i = 0; i < rules->threshold_count; i++)
        EACH (node, *destinations)
            moving.room[i] += (double)headroom(pass->cluster, &rules->thresholds[i], *node);
    pass_explain(pass, "the nodes that it would take pods from have none that it may select");
    for (size_t i = 0; i < rules->threshold_count; i++)
        if (moving.room[i] <= 0)
            pass_explain(pass, "the nodes that it would move pods to have no room left");
    vec_sort_with(*sources, by_size, &moving);
    EACH (node, *sources)
        if (!evict_from_node(&moving, *node, &pods))
            break;
    vec_release(pods);
}
