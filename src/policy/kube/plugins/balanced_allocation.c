/* balanced_allocation.c - NodeResourcesBalancedAllocation: prefer nodes whose resources would be equally full
 *
 * The arithmetic uses doubles in upstream's order, because rounding affects the score.  Fractions of 0.35 and
 * 0.55 score 89, where exact arithmetic gives 90. */
#include <math.h>

#include "model/devices/claims.h"
#include "policy/kube/plugins/resource_weights.h"

static const void *configure(struct decoder *decoder, struct value args)
{
    struct resource_weights weights = decode_resource_weights(decoder, value_at(args, "resources"), 1);
    return arena_copy(&decoder->catalog->arena, &weights, sizeof weights);
}

static enum stage pre_score(const struct call *call, const uint32_t *nodes, size_t count)
{
    (void)nodes, (void)count;
    struct resource_weights *wanted = call->state;
    resource_weights_for(call->args, call->cycle->shape->spec->requests, wanted);
    EACH (weighted, *wanted)
        if (weighted->request > 0)
            return STAGE_RUN;
    return call_has(call, FEATURE_BALANCE_SKIPS_BEST_EFFORT) ? STAGE_SKIP : STAGE_RUN;
}

static double deviation(const double *fractions, size_t count)
{
    if (count <= 2)
        return count == 2 ? fabs((fractions[0] - fractions[1]) / 2) : 0;
    double sum = 0;
    double squares = 0;
    for (size_t i = 0; i < count; i++)
        sum += fractions[i];
    double mean = sum / (double)count;
    for (size_t i = 0; i < count; i++)
        squares += (fractions[i] - mean) * (fractions[i] - mean);
    return sqrt(squares / (double)count);
}

static int32_t balance(const struct call *call, uint32_t node, bool with_pod)
{
    const struct resource_weights *wanted = call->state;
    const struct cluster *cluster = call->cycle->cluster;
    double fractions[MOST_WEIGHTED];
    size_t count = 0;
    EACH (weighted, *wanted) {
        struct resource_usage usage = scored_usage(cluster, weighted->resource, node);
        int64_t allocatable = usage.allocatable;
        int64_t used = call->cycle->bare_nodes ? 0 : usage.used;
        if (allocatable)
            fractions[count++] =
                fmin(1, (double)(used + (with_pod ? weighted->request : 0)) / (double)allocatable);
    }
    return (int32_t)((1 - deviation(fractions, count)) * 100);
}

/* A balance is from 50 to 100.  This is too, and is 75 if the pod changes nothing. */
static inline int32_t improvement(int32_t with_pod, int32_t without_pod)
{
    return 50 + (50 + with_pod - without_pod) / 2;
}

static int64_t score(const struct call *call, uint32_t node)
{
    int32_t with_pod = balance(call, node, true);
    return call_has(call, FEATURE_BALANCE_BY_CHANGE) ? improvement(with_pod, balance(call, node, false))
                                                     : with_pod;
}

static inline int32_t balance_of_pair(double uses_a, double has_a, double uses_b, double has_b)
{
    double a = MIN(uses_a, has_a) / MAX(has_a, 1);
    double b = MIN(uses_b, has_b) / MAX(has_b, 1);
    double has_both = MIN(has_a * has_b, 1); /* GCC does not vectorise a second MIN here */
    return (int32_t)((1 - has_both * fabs((a - b) / 2)) * 100);
}

VECTORISED static void score_block(const struct call *call, const struct node_snapshot *node_snapshot,
                                   size_t first, int32_t *scores)
{
    const struct resource_weights *wanted = call->state;
    if (wanted->len != 2 || resource_weights_use_devices(wanted, call->cycle->cluster)) {
        score_block_by_node(score, call, node_snapshot, first, scores);
        return;
    }
    const double *has_a = node_snapshot->allocatable[wanted->at[0].resource] + first;
    const double *has_b = node_snapshot->allocatable[wanted->at[1].resource] + first;
    const double *uses_a = node_snapshot->used[wanted->at[0].resource] + first;
    const double *uses_b = node_snapshot->used[wanted->at[1].resource] + first;
    double wants_a = (double)wanted->at[0].request;
    double wants_b = (double)wanted->at[1].request;
    for (size_t i = 0; i < BLOCK; i++)
        scores[i] = balance_of_pair(uses_a[i] + wants_a, has_a[i], uses_b[i] + wants_b, has_b[i]);
    if (!call_has(call, FEATURE_BALANCE_BY_CHANGE))
        return;
    for (size_t i = 0; i < BLOCK; i++)
        scores[i] = improvement(scores[i], balance_of_pair(uses_a[i], has_a[i], uses_b[i], has_b[i]));
}

const struct kube_plugin balanced_allocation_plugin = {
    .name = "NodeResourcesBalancedAllocation",
    .points = SCORING,
    .weight = 1,
    .dependence = DEPENDS_ON_USAGE,
    .arg_fields = FIELDS(OBJECTS("resources", resource_weight_fields), DROP("apiVersion kind")),
    .configure = configure,
    .state_size = sizeof(struct resource_weights),
    .pre_score = pre_score,
    .score = score,
    .score_block = score_block,
};
