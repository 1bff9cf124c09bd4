/* best_fit.c - favour the node on which least CPU and GPU would be left */
#include "policy/kube/plugins/gpu_scores.h"

static int64_t score(const struct call *call, uint32_t node)
{
    struct gpu_site site;
    gpu_site_of(call, node, &site);
    double left = (double)(site.spare_cpu - site.cpu_need) / site.cpu_scale +
                  (double)(site.room.free - site.gpu_need) / site.gpu_scale;
    return gpu_points(100 * (1 - left / 2));
}

const struct kube_plugin best_fit_plugin = { .name = "BestFitScore", GPU_SCORE, .score = score };
