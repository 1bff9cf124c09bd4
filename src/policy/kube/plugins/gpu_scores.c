#include "policy/kube/plugins/gpu_scores.h"

void gpu_site_of(const struct call *call, uint32_t node, struct gpu_site *site)
{
    const struct cluster *cluster = call->cycle->cluster;
    const struct requests *requests = call->cycle->shape->spec->requests;
    site->cpu_need = amount_of(requests->needs, RESOURCE_CPU);
    site->gpu_need = gpu_need(cluster->catalog, requests);
    site->spare_cpu = cluster_spare(cluster, RESOURCE_CPU, node);
    gpu_room_of(cluster, node, &site->room);
    site->cpu_scale = (double)MAX(128000, cluster->allocatable[RESOURCE_CPU][node]);
    site->gpu_scale = (double)MAX(8000, site->room.size);
}
