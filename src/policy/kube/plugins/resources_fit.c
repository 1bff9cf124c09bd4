/* resources_fit.c - NodeResourcesFit: refuse nodes that lack room, and score the others by how full they get
 *
 * A pod that requests 6 CPUs can wait for a half-full node of 8 CPUs, but can never fit a node of 4.
 * Preemption needs that difference, which UNRESOLVABLE marks.  Explanations need every resource that is
 * lacking, so reason N stands for the pod's Nth need. */
#include <math.h>

#include "model/devices/claims.h"
#include "model/gpus.h"
#include "policy/kube/plugins/resource_weights.h"

enum strategy { LEAST_ALLOCATED, MOST_ALLOCATED, SHAPED };

struct args {
    enum strategy strategy;
    struct resource_weights weights;
    int32_t shaped[101]; /* score by utilisation */
    SPAN(sym) ignored_names;
    SPAN(sym) ignored_groups;
};

struct state {
    /* The requests that `checked` and `weights` were computed for. */
    const struct requests *filtered, *scored;
    uint64_t checked;         /* a bit for each need that is not ignored */
    filter_status of_devices; /* the bit of GPU_MILLI in `checked`; that need must also fit single GPUs */
    struct resource_weights weights;
};

static void decode_curve(struct decoder *decoder, struct args *args, struct value points)
{
    int32_t x0 = -1;
    int32_t y0 = 0;
    if (value_length(points) == 0)
        decode_fail(
            decoder, "RequestedToCapacityRatio",
            "RequestedToCapacityRatio has no shape; list its points in requestedToCapacityRatio.shape");
    EACH_CHILD (point, points) {
        int32_t x1 = decode_integer(decoder, point.value, "utilization", 0, 0, 100);
        int32_t y1 = 10 * decode_integer(decoder, point.value, "score", 0, 0, 10);
        if (x1 <= x0)
            decode_fail(decoder, "shape",
                        "the utilization values in requestedToCapacityRatio.shape do not increase; sort them "
                        "and remove duplicates");
        for (int32_t x = x0 + 1; x <= 100; x++)
            args->shaped[x] = x0 < 0 || x > x1 ? y1 : y0 + (y1 - y0) * (x - x0) / (x1 - x0);
        x0 = x1;
        y0 = y1;
    }
}

static const void *configure(struct decoder *decoder, struct value value)
{
    struct args *args = ARENA_NEW(&decoder->catalog->arena, struct args, 1);
    struct value scoring = value_at(value, "scoringStrategy");
    if (value_exists(scoring))
        args->strategy =
            (enum strategy)decode_choice(decoder, value, "scoringStrategy.type",
                                         "LeastAllocated MostAllocated RequestedToCapacityRatio", -1);
    args->weights = decode_resource_weights(decoder, value_at(scoring, "resources"), 100);
    if (args->strategy == SHAPED)
        decode_curve(decoder, args, value_at(scoring, "requestedToCapacityRatio.shape"));
    VEC(sym) names = { 0 };
    EACH_CHILD (name, value_at(value, "ignoredResources"))
        vec_push(names, catalog_intern(decoder->catalog, value_text(name.value)));
    arena_keep(&decoder->catalog->arena, args->ignored_names, names);
    EACH_CHILD (group, value_at(value, "ignoredResourceGroups"))
        vec_push(names, symbols_format(&decoder->catalog->symbols, "%s/", value_text(group.value)));
    arena_keep(&decoder->catalog->arena, args->ignored_groups, names);
    return args;
}

const void *resources_fit_ignoring(struct arena *arena, const void *args, const sym *names, size_t count)
{
    struct args *copy = arena_copy(arena, args, sizeof *copy);
    copy->ignored_names.at = arena_copy(arena, names, count * sizeof *names);
    copy->ignored_names.len = count;
    return copy;
}

static bool is_ignored(const struct args *args, const struct catalog *catalog, uint32_t resource)
{
    const char *name = catalog_resource_name(catalog, resource);
    bool ignored = false;
    EACH (listed, args->ignored_names)
        ignored |= *listed == catalog->resources.at[resource];
    EACH (group, args->ignored_groups)
        ignored |= starts_with(name, catalog_text(catalog, *group));
    return ignored && strchr(name, '/');
}

static enum stage pre_filter(const struct call *call)
{
    struct state *state = call->state;
    const struct requests *requests = call->cycle->shape->spec->requests;
    if (state->filtered == requests)
        return STAGE_RUN;
    state->filtered = requests;
    state->checked = 0;
    for (size_t i = 0; i < requests->needs.len; i++)
        state->checked |=
            is_ignored(call->args, call->cycle->cluster->catalog, requests->needs.at[i].resource) ? 0
                                                                                                  : BIT(i);
    state->of_devices = (filter_status)state->checked & gpu_need_bit(call->cycle->cluster->catalog, requests);
    return STAGE_RUN;
}

/* DynamicResources checks a resource that a DeviceClass provides, on the nodes that do not offer it. */
static filter_status left_to_devices(const struct state *state, const struct cluster *cluster, uint32_t node)
{
    filter_status left = 0;
    EACH_BIT (i, state->checked) {
        uint32_t resource = state->filtered->needs.at[i].resource;
        left |= resource_is_of_devices(cluster, resource) && !cluster->allocatable[resource][node] ? REASON(i)
                                                                                                   : 0;
    }
    return left;
}

static bool uses_devices(const struct state *state, const struct cluster *cluster)
{
    return cluster->devices && state->checked && requests_use_devices(cluster, state->filtered);
}

static filter_status filter(const struct call *call, uint32_t node)
{
    const struct state *state = call->state;
    const struct cluster *cluster = call->cycle->cluster;
    filter_status too_small = call_has(call, FEATURE_SMALL_NODES_UNRESOLVABLE) ? UNRESOLVABLE : 0;
    filter_status result = 0;
    EACH_BIT (i, state->checked &
                     ~(uint64_t)(uses_devices(state, cluster) ? left_to_devices(state, cluster, node) : 0)) {
        struct amount need = state->filtered->needs.at[i];
        if (need.value > cluster_spare(cluster, need.resource, node))
            result |= REASON(i);
        if (need.value > cluster->allocatable[need.resource][node] && need.resource != RESOURCE_PODS)
            result |= too_small;
    }
    if (state->of_devices & ~result && !gpus_fit(cluster, state->filtered, node))
        result |= state->of_devices;
    return result;
}

static uint64_t filter_block(const struct call *call, const struct node_snapshot *node_snapshot, size_t first)
{
    const struct state *state = call->state;
    uint64_t lacking = 0;
    if (uses_devices(state, call->cycle->cluster)) {
        EACH_BIT (i, bits_below(node_snapshot->order.len - first))
            lacking |= filter(call, node_snapshot->order.at[first + i]) ? BIT(i) : 0;
        return ~lacking;
    }
    EACH_BIT (i, state->checked) {
        struct amount need = state->filtered->needs.at[i];
        lacking |= block_exceeds(node_snapshot->used[need.resource] + first, (double)need.value,
                                 node_snapshot->allocatable[need.resource] + first);
    }
    EACH_BIT (i, state->of_devices ? ~lacking & bits_below(node_snapshot->order.len - first) : 0)
        lacking |=
            gpus_fit(call->cycle->cluster, state->filtered, node_snapshot->order.at[first + i]) ? 0 : BIT(i);
    return ~lacking;
}

static void describe(const struct call *call, unsigned reason, struct text *out)
{
    uint32_t resource = call->cycle->shape->spec->requests->needs.at[reason].resource;
    if (resource == RESOURCE_PODS)
        text_format(out, "Too many pods");
    else
        text_format(out, "Insufficient %s", catalog_resource_name(call->cycle->cluster->catalog, resource));
}

/* The score counts these two differently from the filter: a container without a request gets a default. */
static inline bool is_cpu_or_memory(uint32_t resource)
{
    return resource == RESOURCE_CPU || resource == RESOURCE_MEMORY;
}

static enum stage pre_score(const struct call *call, const uint32_t *nodes, size_t count)
{
    (void)nodes, (void)count;
    struct state *state = call->state;
    const struct requests *requests = call->cycle->shape->spec->requests;
    if (state->scored == requests)
        return STAGE_RUN;
    state->scored = requests;
    resource_weights_for(&((const struct args *)call->args)->weights, requests, &state->weights);
    for (size_t i = 0; i < state->weights.len; i++)
        if (is_cpu_or_memory(state->weights.at[i].resource))
            state->weights.at[i].request = requests->scored_incoming[state->weights.at[i].resource];
    return STAGE_RUN;
}

static int64_t score(const struct call *call, uint32_t node)
{
    const struct args *args = call->args;
    const struct state *state = call->state;
    const struct cluster *cluster = call->cycle->cluster;
    int64_t sum = 0;
    int64_t weights = 0;
    EACH (weighted, state->weights) {
        uint32_t resource = weighted->resource;
        struct resource_usage usage = scored_usage(cluster, resource, node);
        int64_t allocatable = usage.allocatable;
        if (allocatable == 0)
            continue;
        int64_t used =
            is_cpu_or_memory(resource)
                ? scored_on_node(cluster, resource, node, call_has(call, FEATURE_SIDECARS_IN_NODE_SCORE))
                : usage.used;
        int64_t filled = MIN(allocatable, weighted->request + (call->cycle->bare_nodes ? 0 : used));
        int64_t points =
            (args->strategy == LEAST_ALLOCATED ? allocatable - filled : filled) * 100 / allocatable;
        if (args->strategy == SHAPED)
            points = args->shaped[points];
        sum += points * weighted->weight;
        weights += args->strategy == SHAPED && points == 0 ? 0 : weighted->weight;
    }
    if (weights == 0)
        return 0;
    return args->strategy == SHAPED ? llround((double)sum / (double)weights) : sum / weights;
}

static const double *scored_use(const struct node_snapshot *node_snapshot, uint32_t resource)
{
    return (is_cpu_or_memory(resource) ? node_snapshot->scored : node_snapshot->used)[resource];
}

static inline int32_t percent(double allocatable, double wanted, bool by_spare)
{
    double filled = MIN(allocatable, wanted);
    return (int32_t)((by_spare ? allocatable - filled : filled) * 100 / MAX(allocatable, 1));
}

/* A fast path for two resources of equal weight, as by default, which needs no division by the weights.  A
 * resource that the node lacks scores 0, and is left out of the mean. */
VECTORISED static void score_pair(const struct weighted *pair, bool by_spare,
                                  const struct node_snapshot *node_snapshot, size_t first,
                                  int32_t *restrict scores)
{
    const double *has_a = node_snapshot->allocatable[pair[0].resource] + first;
    const double *has_b = node_snapshot->allocatable[pair[1].resource] + first;
    const double *uses_a = scored_use(node_snapshot, pair[0].resource) + first;
    const double *uses_b = scored_use(node_snapshot, pair[1].resource) + first;
    for (size_t i = 0; i < BLOCK; i++) {
        int32_t sum = percent(has_a[i], uses_a[i] + (double)pair[0].request, by_spare) +
                      percent(has_b[i], uses_b[i] + (double)pair[1].request, by_spare);
        scores[i] = sum >> (int32_t)MIN(has_a[i] * has_b[i], 1);
    }
}

VECTORISED static void score_block(const struct call *call, const struct node_snapshot *node_snapshot,
                                   size_t first, int32_t *restrict scores)
{
    const struct args *args = call->args;
    const struct state *state = call->state;
    bool by_spare = args->strategy == LEAST_ALLOCATED;
    if (resource_weights_use_devices(&state->weights, call->cycle->cluster)) {
        score_block_by_node(score, call, node_snapshot, first, scores);
        return;
    }
    if (args->strategy != SHAPED && state->weights.len == 2 &&
        state->weights.at[0].weight == state->weights.at[1].weight) {
        score_pair(state->weights.at, by_spare, node_snapshot, first, scores);
        return;
    }
    /* The sums and weights are small whole numbers, which floats hold and divide exactly enough.  Each starts
     * at a tiny value that vanishes when a whole number is added.  A node with none of the resources then
     * scores 0, and the last loop needs no test for division by zero. */
    float sums[BLOCK];
    float weights[BLOCK];
    for (size_t i = 0; i < BLOCK; i++) {
        sums[i] = 1e-20F;
        weights[i] = 1e-10F;
    }
    EACH (weighted, state->weights) {
        uint32_t resource = weighted->resource;
        const double *allocatable = node_snapshot->allocatable[resource] + first;
        const double *used = scored_use(node_snapshot, resource) + first;
        double request = (double)weighted->request;
        float weight = (float)weighted->weight;
        int32_t points[BLOCK];
        int32_t counted[BLOCK];
        for (size_t i = 0; i < BLOCK; i++) {
            points[i] = percent(allocatable[i], used[i] + request, by_spare);
            counted[i] = (int32_t)MIN(allocatable[i], 1);
        }
        for (size_t i = 0; args->strategy == SHAPED && i < BLOCK; i++) {
            points[i] = counted[i] * args->shaped[points[i]];
            counted[i] = points[i] > 0;
        }
        for (size_t i = 0; i < BLOCK; i++) {
            sums[i] += (float)points[i] * weight;
            weights[i] += (float)counted[i] * weight;
        }
    }
    float half = args->strategy == SHAPED ? 0.5F : 0;
    for (size_t i = 0; i < BLOCK; i++)
        scores[i] = (int32_t)((sums[i] + half * weights[i]) / weights[i]);
}

static bool shrank(const struct cluster_event *event, amounts needs)
{
    EACH (need, needs)
        if (amount_of(event->pod_after->spec->requests->needs, need->resource) <
            amount_of(event->pod_before->spec->requests->needs, need->resource))
            return true;
    return false;
}

static bool queueing_hint(const struct call *call, const struct cluster_event *event)
{
    amounts needs = call->cycle->shape->spec->requests->needs;
    if (event->type == CLUSTER_EVENT_POD_GONE)
        return true;
    if (event->object_after)
        return requests_use_devices(call->cycle->cluster, call->cycle->shape->spec->requests);
    if (event->pod_after)
        return shrank(event, event->type == CLUSTER_EVENT_SELF_CHANGED
                                 ? event->pod_before->spec->requests->needs
                                 : needs);
    bool grew = !event->node_before;
    EACH (need, needs) {
        int64_t allocatable = amount_of(event->node_after->node->allocatable, need->resource);
        if (need->value > allocatable &&
            (allocatable || !resource_is_of_devices(call->cycle->cluster, need->resource)) &&
            !is_ignored(call->args, call->cycle->cluster->catalog, need->resource))
            return false;
        grew = grew || allocatable > amount_of(event->node_before->node->allocatable, need->resource);
    }
    return grew;
}

static const struct field point_fields[] = { INTEGER("utilization"), INTEGER("score"), DROP("") };
static const struct field curve_fields[] = { OBJECTS("shape", point_fields), DROP("") };
static const struct field strategy_fields[] = { TEXT("type"), OBJECTS("resources", resource_weight_fields),
                                                OBJECT("requestedToCapacityRatio", curve_fields), DROP("") };

const struct kube_plugin resources_fit_plugin = {
    .name = "NodeResourcesFit",
    .points = FILTERING | SCORING,
    .weight = 1,
    .dependence = DEPENDS_ON_USAGE,
    .checks_resources = true,
    .needs_pre_filter = true,
    .arg_fields = FIELDS(OBJECT("scoringStrategy", strategy_fields), TEXTS("ignoredResources"),
                         TEXTS("ignoredResourceGroups"), DROP("apiVersion kind")),
    .configure = configure,
    .state_size = sizeof(struct state),
    .pre_filter = pre_filter,
    .filter = filter,
    .describe = describe,
    .pre_score = pre_score,
    .score = score,
    .filter_block = filter_block,
    .score_block = score_block,
    .retry_events = BIT(CLUSTER_EVENT_POD_GONE) | BIT(CLUSTER_EVENT_POD_CHANGED) |
                    BIT(CLUSTER_EVENT_SELF_CHANGED) | BIT(CLUSTER_EVENT_NODE_ADDED) |
                    BIT(CLUSTER_EVENT_NODE_CHANGED) | BIT(CLUSTER_EVENT_NODE_OPENED) |
                    BIT(CLUSTER_EVENT_OBJECT_ADDED) | BIT(CLUSTER_EVENT_OBJECT_CHANGED),
    .retry_kinds = { [KIND_DEVICE_CLASS] = true },
    .queueing_hint = queueing_hint,
};
