/* fgd.c - FGDScore (fragmentation gradient descent): prefer the node and GPU where fragmentation grows least
 *
 * Suppose that typical pods request 500 thousandths of a GPU, and this pod requests 300.  One GPU has 600
 * free, and another has 800.  The first would be left with 300, which no typical pod can use, so the pod
 * takes the second. */
#include <math.h>

#include "model/typical_pods.h"
#include "policy/kube/plugins/gpu/gpu_scores.h"

struct best {
    int64_t points;
    uint8_t gpu;
};

static struct best best_on(const struct call *call, uint32_t node)
{
    const struct cluster *cluster = call->cycle->cluster;
    struct gpu_score_input input;
    struct typical_gpu_pods takers;
    uint8_t choices[MOST_SHARED_GPUS] = { 0 };
    gpu_score_input_of(call, node, &input);
    typical_gpu_pods_for(cluster->catalog, cluster->nodes[node], &takers);
    size_t count = wants_gpu_share(&input) ? gpu_choices(&input.room, input.gpu_need, choices) : 1;
    int64_t before = gpu_fragments(&takers, &input.room, input.spare_cpu);
    struct best best = { 0 };
    for (size_t i = 0; i < count; i++) {
        gpu_room_take(&input.room, input.gpu_need, choices[i]);
        int64_t after = gpu_fragments(&takers, &input.room, input.spare_cpu - input.cpu_need);
        gpu_room_take(&input.room, -input.gpu_need, choices[i]);
        double growth = (double)(after - before) / (double)MAX(1, takers.all_pods);
        int64_t points = gpu_points(100 / (1 + exp(growth / WHOLE_GPU)));
        if (i == 0 || points > best.points)
            best = (struct best){ points, choices[i] };
    }
    return best;
}

static int64_t score(const struct call *call, uint32_t node)
{
    return best_on(call, node).points;
}

static uint8_t choose_gpu(const struct call *call, uint32_t node)
{
    return best_on(call, node).gpu;
}

const struct kube_plugin fgd_plugin = {
    .name = "FGDScore", GPU_SCORE, .score = score, .choose_gpu = choose_gpu
};
