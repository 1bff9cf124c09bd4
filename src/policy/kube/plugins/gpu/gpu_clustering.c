/* gpu_clustering.c - GpuClusteringScore: put pods with similar GPU requests on the same nodes
 *
 * Pods are similar if they both share a GPU, or if they request the same number of whole GPUs. */
#include "policy/kube/plugins/gpu/gpu_scores.h"

static int64_t score(const struct call *call, uint32_t node)
{
    const struct cluster *cluster = call->cycle->cluster;
    struct gpu_score_input input;
    gpu_score_input_of(call, node, &input);
    if (input.gpu_need == 0)
        return 0;
    bool has_like = false;
    bool has_unlike = false;
    EACH (pod, cluster->pods_on_node[node]) {
        int64_t need = gpu_need(cluster->catalog, cluster_pod(cluster, *pod)->shape->spec->requests);
        if (need)
            *(need / WHOLE_GPU == input.gpu_need / WHOLE_GPU ? &has_like : &has_unlike) = true;
    }
    int base_score = has_like ? (has_unlike ? 50 : 75) : (has_unlike ? 0 : 25);
    return gpu_points(base_score + 25 * (input.gpu_scale - (double)input.room.free) / input.gpu_scale);
}

const struct kube_plugin gpu_clustering_plugin = { .name = "GpuClusteringScore", GPU_SCORE, .score = score };
