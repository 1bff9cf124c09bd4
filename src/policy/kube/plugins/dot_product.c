/* dot_product.c - favour the node whose free CPU and GPU have the smallest product with the pod's needs */
#include "policy/kube/plugins/gpu_scores.h"

static int64_t score(const struct call *call, uint32_t node)
{
    struct gpu_site site;
    gpu_site_of(call, node, &site);
    double product = (double)site.spare_cpu * (double)site.cpu_need / (site.cpu_scale * site.cpu_scale) +
                     (double)site.room.free * (double)site.gpu_need / (site.gpu_scale * site.gpu_scale);
    return gpu_points(100 * (1 - product / 2));
}

const struct kube_plugin dot_product_plugin = { .name = "DotProductScore", GPU_SCORE, .score = score };
