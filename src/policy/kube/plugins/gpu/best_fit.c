/* best_fit.c - BestFitScore: prefer the node that would have the least CPU and GPU left */
#include "policy/kube/plugins/gpu/gpu_scores.h"

static int64_t score(const struct call *call, uint32_t node)
{
    struct gpu_score_input input;
    gpu_score_input_of(call, node, &input);
    double left = (double)(input.spare_cpu - input.cpu_need) / input.cpu_scale +
                  (double)(input.room.free - input.gpu_need) / input.gpu_scale;
    return gpu_points(100 * (1 - left / 2));
}

const struct kube_plugin best_fit_plugin = { .name = "BestFitScore", GPU_SCORE, .score = score };
