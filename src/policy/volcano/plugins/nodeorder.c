/* nodeorder.c - kube-scheduler's scores as of v1.31, with Volcano's weights and arguments */
#include <stdio.h>

#include "policy/volcano/plugin.h"

enum { HIGHEST_PREFERENCE = 2000 }; /* twenty matching terms of the greatest weight */

/* Volcano normalises every score except that of node affinity. */
static void leave_raw(const struct call *call, const uint32_t *nodes, int64_t *scores, size_t count)
{
    (void)call, (void)nodes;
    for (size_t i = 0; i < count; i++)
        scores[i] = MIN(scores[i], HIGHEST_PREFERENCE);
}

static void keep_preferences_raw(struct kube_plugin *plugin)
{
    plugin->normalize = leave_raw;
}

static enum stage balance_any_pod(const struct call *call, const uint32_t *nodes, size_t count)
{
    balanced_allocation_plugin.pre_score(call, nodes, count);
    return STAGE_RUN;
}

/* Later releases of kube-scheduler skip this score for pods that request nothing, but v1.31 does not. */
static void balance_every_pod(struct kube_plugin *plugin)
{
    plugin->pre_score = balance_any_pod;
}

/* In kube-scheduler's snapshot, a node that has not changed keeps old counts of how many nodes have each
 * image.  Volcano has no such snapshot, so all counts are recomputed whenever any node changes. */
static void count_images_afresh(const struct call *call)
{
    size_t size = image_locality_plugin.state_size;
    uint64_t *counted_at = (uint64_t *)call->state + size / sizeof *counted_at;
    if (*counted_at == call->cycle->cluster->nodes_revision)
        return;
    *counted_at = call->cycle->cluster->nodes_revision;
    image_locality_plugin.release(call->state);
    memset(call->state, 0, size);
    image_locality_plugin.follow(call);
}

static void keep_images_fresh(struct kube_plugin *plugin)
{
    plugin->state_size += sizeof(uint64_t);
    plugin->follow = count_images_afresh;
}

/* clang-format off */
static const struct scorer {
    const char *name;
    int32_t weight;
    const struct kube_plugin *plugin;
    const char *args;
    void (*alter)(struct kube_plugin *plugin);
} scorers[] = {
    { "leastrequested",    1, &resources_fit_plugin,       "", NULL },
    { "mostrequested",     0, &resources_fit_plugin,       "{\"scoringStrategy\":{\"type\":\"MostAllocated\"}}", NULL },
    { "balancedresource",  1, &balanced_allocation_plugin,
      "{\"resources\":[{\"name\":\"cpu\"},{\"name\":\"memory\"},{\"name\":\"nvidia.com/gpu\"}]}", balance_every_pod },
    { "imagelocality",     1, &image_locality_plugin,      "", keep_images_fresh },
    { "nodeaffinity",      2, &node_affinity_plugin,       "", keep_preferences_raw },
    { "podaffinity",       2, &pod_affinity_plugin,        "{\"hardPodAffinityWeight\":0}", NULL },
    { "podtopologyspread", 2, &topology_spread_plugin,     "{\"defaultingType\":\"List\"}", NULL },
    { "tainttoleration",   3, &taint_toleration_plugin,    "", NULL },
};
/* clang-format on */

/* Returns the weights, in the order of `scorers`. */
static const void *configure(struct arguments *arguments)
{
    int32_t *weights = ARENA_NEW(&arguments->decoder->catalog->arena, int32_t, ARRAY_LEN(scorers));
    for (size_t i = 0; i < ARRAY_LEN(scorers); i++) {
        struct brief key;
        snprintf(key.text, sizeof key.text, "%s.weight", scorers[i].name);
        weights[i] = argument_weight(arguments, key.text, scorers[i].weight);
    }
    return weights;
}

static void add_scores(struct profile_builder *builder, const void *weights)
{
    for (size_t i = 0; i < ARRAY_LEN(scorers); i++) {
        struct kube_plugin *plugin = profile_builder_adapt(builder, scorers[i].plugin);
        plugin->name = scorers[i].name;
        plugin->checks_resources = false;
        if (scorers[i].alter)
            scorers[i].alter(plugin);
        profile_builder_add_score(builder,
                                  (struct node_score){
                                      .plugin = plugin,
                                      .args = profile_builder_configure(builder, plugin, scorers[i].args),
                                      .weight = ((const int32_t *)weights)[i],
                                      .highest = plugin->normalize == leave_raw ? HIGHEST_PREFERENCE : 100,
                                  });
    }
}

const struct volcano_plugin volcano_nodeorder = {
    .name = "nodeorder",
    .configure = configure,
    .add_scores = add_scores,
};
