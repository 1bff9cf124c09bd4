/* nodeorder.c - kube-scheduler's scores, with Volcano's weights and arguments */
#include <stdio.h>

#include "policy/volcano/plugin.h"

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
      "{\"resources\":[{\"name\":\"cpu\"},{\"name\":\"memory\"},{\"name\":\"nvidia.com/gpu\"}]}", NULL },
    { "imagelocality",     1, &image_locality_plugin,      "", keep_images_fresh },
    { "nodeaffinity",      2, &node_affinity_plugin,       "", NULL },
    { "podaffinity",       2, &pod_affinity_plugin,        "{\"hardPodAffinityWeight\":0}", NULL },
    { "podtopologyspread", 2, &topology_spread_plugin,     "", NULL },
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
                                      .highest = 100,
                                  });
    }
}

const struct volcano_plugin volcano_nodeorder = {
    .name = "nodeorder",
    .configure = configure,
    .add_scores = add_scores,
};
