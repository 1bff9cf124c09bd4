/* gpu_packing.c - GpuPackingScore: fill GPUs and nodes that are already in use
 *
 * A partly used GPU scores highest, then an idle GPU on a node in use, then an idle node with few GPUs. */
#include "policy/kube/plugins/gpu/gpu_scores.h"

static int64_t score(const struct call *call, uint32_t node)
{
    struct gpu_score_input input;
    gpu_score_input_of(call, node, &input);
    if (input.gpu_need == 0)
        return 0;
    if (input.room.free == input.room.size)
        return MAX(0, 33 - input.room.idle);
    uint8_t gpu = wants_gpu_share(&input) ? gpu_tightest(&input.room, input.gpu_need) : 0;
    if (gpu && gpu_free(&input.room, gpu) < WHOLE_GPU)
        return 100 - gpu_free(&input.room, gpu) / 100;
    return MAX(33, 50 - (input.gpu_need + WHOLE_GPU - 1) / WHOLE_GPU);
}

const struct kube_plugin gpu_packing_plugin = { .name = "GpuPackingScore", GPU_SCORE, .score = score };
