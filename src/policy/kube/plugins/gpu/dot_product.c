/* dot_product.c - DotProductScore: prefer the node whose free CPU and GPU have the smallest dot product with
 * the pod's requests */
#include "policy/kube/plugins/gpu/gpu_scores.h"

static int64_t score(const struct call *call, uint32_t node)
{
    struct gpu_score_input input;
    gpu_score_input_of(call, node, &input);
    double product = (double)input.spare_cpu * (double)input.cpu_need / (input.cpu_scale * input.cpu_scale) +
                     (double)input.room.free * (double)input.gpu_need / (input.gpu_scale * input.gpu_scale);
    return gpu_points(100 * (1 - product / 2));
}

const struct kube_plugin dot_product_plugin = { .name = "DotProductScore", GPU_SCORE, .score = score };
