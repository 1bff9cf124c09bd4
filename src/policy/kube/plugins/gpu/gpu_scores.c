#include "policy/kube/plugins/gpu/gpu_scores.h"

void gpu_score_input_of(const struct call *call, uint32_t node, struct gpu_score_input *input)
{
    const struct cluster *cluster = call->cycle->cluster;
    const struct requests *requests = call->cycle->shape->spec->requests;
    input->cpu_need = amount_of(requests->needs, RESOURCE_CPU);
    input->gpu_need = gpu_need(cluster->catalog, requests);
    input->spare_cpu = cluster_spare(cluster, RESOURCE_CPU, node);
    gpu_room_of(cluster, node, &input->room);
    input->cpu_scale = (double)MAX(128000, cluster->allocatable[RESOURCE_CPU][node]);
    input->gpu_scale = (double)MAX(8000, input->room.size);
}
