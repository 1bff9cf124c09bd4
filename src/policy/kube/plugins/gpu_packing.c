/* gpu_packing.c - favour GPUs that are in use, then idle GPUs on nodes that are in use, then small idle nodes
 */
#include "policy/kube/plugins/gpu_scores.h"

static int64_t score(const struct call *call, uint32_t node)
{
    struct gpu_site site;
    gpu_site_of(call, node, &site);
    if (site.gpu_need == 0)
        return 0;
    if (site.room.free == site.room.size)
        return MAX(0, 33 - site.room.idle);
    uint8_t gpu = gpu_site_is_shared(&site) ? gpu_tightest(&site.room, site.gpu_need) : 0;
    if (gpu && gpu_free(&site.room, gpu) < WHOLE_GPU)
        return 100 - gpu_free(&site.room, gpu) / 100;
    return MAX(33, 50 - (site.gpu_need + WHOLE_GPU - 1) / WHOLE_GPU);
}

const struct kube_plugin gpu_packing_plugin = { .name = "GpuPackingScore", GPU_SCORE, .score = score };
