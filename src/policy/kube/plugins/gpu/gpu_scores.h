/* gpu_scores.h - shared code for the scores of Weng et al., "Beware of Fragmentation", USENIX ATC 2023
 *
 * Each plugin has the name that it has in the authors' simulator.  The scores look at CPU and GPUs, and never
 * at memory. */
#ifndef POLICY_KUBE_PLUGINS_GPU_GPU_SCORES_H
#define POLICY_KUBE_PLUGINS_GPU_GPU_SCORES_H

#include "model/gpus.h"
#include "policy/kube/framework/plugin.h"

#define GPU_SCORE .points = BIT(AT_SCORE), .dependence = DEPENDS_ON_USAGE, .packs_gpus = true

/* The pod's requests, and the node's free resources before the pod is placed.  Amounts are in thousandths. */
struct gpu_score_input {
    int64_t cpu_need, gpu_need;
    int64_t spare_cpu;
    struct gpu_room room;
    /* Scores are scaled to the paper's largest node (128 CPUs and 8 GPUs), or to this node if it is
     * larger. */
    double cpu_scale, gpu_scale;
};

void gpu_score_input_of(const struct call *call, uint32_t node, struct gpu_score_input *input);

static inline bool wants_gpu_share(const struct gpu_score_input *input)
{
    return input->gpu_need > 0 && input->gpu_need < WHOLE_GPU;
}

/* Truncate to a whole number from 0 to 100. */
static inline int64_t gpu_points(double points)
{
    return (int64_t)MAX(0, MIN(points, 100));
}

#endif
