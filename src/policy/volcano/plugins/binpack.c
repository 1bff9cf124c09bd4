/* binpack.c - prefer the node that would be fullest with the task, weighting the resources that it requests
 *
 * A resource that the node lacks adds nothing to the score, but its weight still counts in the divisor.
 * Preemption also scores nodes where the task does not fit, and those score 0. */
#include "policy/volcano/plugin.h"

struct args {
    int32_t weight;
    resource_weights resources;
    const struct kube_config *config; /* for its score_unit; set by add_scores */
};

static const void *configure(struct arguments *arguments)
{
    struct args *args = ARENA_NEW(&arguments->decoder->catalog->arena, struct args, 1);
    args->weight = argument_weight(arguments, "binpack.weight", 1);
    args->resources = argument_resource_weights(arguments, "binpack");
    return args;
}

/* How full the node would be, from 0 to 1. */
static double fullness(const struct args *args, const struct cluster *cluster, amounts needs, uint32_t node)
{
    double sum = 0;
    double weights = 0;
    EACH (weight, args->resources) {
        double request = (double)amount_of(needs, weight->resource);
        double allocatable = (double)cluster->allocatable[weight->resource][node];
        double filled = (double)cluster->used[weight->resource][node] + request;
        if (request == 0 || weight->value == 0)
            continue;
        if (allocatable > 0 && filled > allocatable)
            return 0;
        sum += allocatable > 0 ? filled * weight->value / allocatable : 0;
        weights += weight->value;
    }
    return weights > 0 ? sum / weights : 0;
}

static double highest_score(const struct call *call)
{
    return 100.0 * ((const struct args *)call->args)->config->score_unit;
}

static int64_t score(const struct call *call, uint32_t node)
{
    amounts needs = call->cycle->shape->spec->requests->needs;
    return (int64_t)(fullness(call->args, call->cycle->cluster, needs, node) * highest_score(call) + 0.5);
}

VECTORISED static void score_block(const struct call *call, const struct node_snapshot *node_snapshot,
                                   size_t first, int32_t *restrict scores)
{
    double sums[BLOCK] = { 0 };
    double fits[BLOCK];
    double weights = 0;
    for (size_t i = 0; i < BLOCK; i++)
        fits[i] = highest_score(call);
    EACH (weight, ((const struct args *)call->args)->resources) {
        const double *allocatable = node_snapshot->allocatable[weight->resource] + first;
        const double *used = node_snapshot->used[weight->resource] + first;
        double request = (double)amount_of(call->cycle->shape->spec->requests->needs, weight->resource);
        double value = weight->value;
        if (request == 0 || value == 0)
            continue;
        for (size_t i = 0; i < BLOCK; i++) {
            double has = MIN(allocatable[i], 1);
            double filled = (used[i] + request) * has;
            fits[i] = filled > allocatable[i] ? 0 : fits[i];
            sums[i] += filled * value / MAX(allocatable[i], 1);
        }
        weights += value;
    }
    for (size_t i = 0; i < BLOCK; i++)
        scores[i] = (int32_t)(sums[i] / MAX(weights, 1) * fits[i] + 0.5);
}

static const struct kube_plugin binpack_scorer = {
    .name = "binpack",
    .points = SCORING,
    .dependence = DEPENDS_ON_USAGE,
    .score = score,
    .score_block = score_block,
};

static void add_scores(struct profile_builder *builder, const void *configured)
{
    struct args *args = arena_copy(&builder->decoder.catalog->arena, configured, sizeof *args);
    args->config = builder->config;
    profile_builder_add_score(builder, (struct node_score){ &binpack_scorer, args, args->weight, 100, true });
}

const struct volcano_plugin volcano_binpack = {
    .name = "binpack",
    .configure = configure,
    .add_scores = add_scores,
};
