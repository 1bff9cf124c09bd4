/* image_locality.c - ImageLocality: prefer nodes that already have the pod's images
 *
 * An image counts for more when more nodes have it.  Upstream copies that number of nodes into a node's
 * snapshot only when the node or its pods change, so an unchanged node keeps an old number.  This affects
 * scores, so podsim does the same. */
#include <math.h>

#include "policy/kube/framework/plugin.h"

#define MEBIBYTE ((int64_t)1 << 20)

struct snapshot {
    const struct node_spec *spec;
    uint64_t revision;      /* the state's `revision` when this snapshot was taken */
    struct map node_counts; /* by image */
};

struct state {
    VEC(struct snapshot) nodes;
    struct map node_counts, sizes; /* by image */
    uint64_t revision, cursor, nodes_revision;
    index_vec touched;
};

static void release(void *argument)
{
    struct state *state = argument;
    EACH (node, state->nodes)
        map_release(&node->node_counts);
    vec_release(state->nodes);
    map_release(&state->node_counts);
    map_release(&state->sizes);
    vec_release(state->touched);
}

static void count_images(struct state *state, const struct node_spec *spec, int delta)
{
    if (!spec || spec->images.len == 0)
        return;
    EACH (image, spec->images)
        if (map_add(&state->node_counts, image->name, delta) == 1 && delta > 0)
            map_set(&state->sizes, image->name, image->bytes);
    state->revision++;
}

static void follow(const struct call *call)
{
    struct state *state = call->state;
    const struct cluster *cluster = call->cycle->cluster;
    /* No node has ever listed an image. */
    if (state->revision == 0 && state->nodes_revision == cluster->nodes_revision) {
        state->cursor = cluster->touches;
        return;
    }
    state->nodes_revision = cluster->nodes_revision;
    vec_extend(state->nodes, cluster->node_slots);
    cluster_touched_since(cluster, &state->cursor, &state->touched);
    EACH (node, state->touched) {
        const struct node_spec *spec = cluster->nodes[*node] ? cluster->nodes[*node]->node : NULL;
        struct snapshot *snapshot = &state->nodes.at[*node];
        if (spec != snapshot->spec) {
            count_images(state, snapshot->spec, -1);
            count_images(state, spec, 1);
            snapshot->spec = spec;
        }
    }
    EACH (node, state->touched) {
        struct snapshot *snapshot = &state->nodes.at[*node];
        if (snapshot->revision == state->revision || !snapshot->spec)
            continue;
        snapshot->revision = state->revision;
        map_reset(&snapshot->node_counts);
        EACH (image, snapshot->spec->images)
            map_set(&snapshot->node_counts, image->name, map_get(&state->node_counts, image->name));
    }
}

static size_t scored_volumes(const struct call *call)
{
    return call_has(call, FEATURE_IMAGE_VOLUME_SCORE) ? call->cycle->shape->spec->volume_images.len : 0;
}

static enum stage pre_score(const struct call *call, const uint32_t *nodes, size_t count)
{
    (void)nodes, (void)count;
    const struct state *state = call->state;
    if (call->cycle->bare_nodes)
        return STAGE_ZERO;
    EACH (image, call->cycle->shape->spec->images)
        if (call->cycle->reference || map_get(&state->node_counts, *image))
            return STAGE_RUN;
    return scored_volumes(call) && state->revision ? STAGE_RUN : STAGE_ZERO;
}

static double scaled_size(const struct call *call, uint32_t node, sym image)
{
    const struct state *state = call->state;
    double spread =
        (double)map_get(&state->nodes.at[node].node_counts, image) / (double)call->cycle->cluster->node_count;
    return trunc((double)map_get(&state->sizes, image) * spread);
}

static int64_t score(const struct call *call, uint32_t node)
{
    const struct pod_spec *spec = call->cycle->shape->spec;
    size_t volumes = scored_volumes(call);
    size_t images = spec->images.len + (call_has(call, FEATURE_IMAGE_VOLUME_CEILING) ? volumes : 0);
    int64_t least = 23 * MEBIBYTE;
    int64_t most = 1000 * MEBIBYTE * (int64_t)images;
    double sum = 0;
    EACH (image, spec->images)
        sum += scaled_size(call, node, *image);
    for (size_t i = 0; i < volumes; i++)
        sum += scaled_size(call, node, spec->volume_images.at[i]);
    return 100 * ((int64_t)MAX((double)least, MIN(sum, (double)most)) - least) / (most - least);
}

const struct kube_plugin image_locality_plugin = {
    .name = "ImageLocality",
    .points = BIT(AT_SCORE),
    .weight = 1,
    .state_size = sizeof(struct state),
    .release = release,
    .follow = follow,
    .pre_score = pre_score,
    .skips_by_pod = true,
    .score = score,
};
