/* random.c - RandomScore: choose any feasible node and GPU, as a baseline for the scores in gpu_scores.h */
#include "base/hash.h"
#include "policy/kube/plugins/gpu/gpu_scores.h"

/* All nodes tie, and the scheduler breaks ties at random. */
static int64_t score(const struct call *call, uint32_t node)
{
    (void)call, (void)node;
    return 100;
}

/* The last entry of `choices` represents all idle GPUs, so it is weighted by their number. */
static uint8_t choose_gpu(const struct call *call, uint32_t node)
{
    const struct cycle *cycle = call->cycle;
    struct gpu_score_input input;
    uint8_t choices[MOST_SHARED_GPUS];
    gpu_score_input_of(call, node, &input);
    size_t count = gpu_choices(&input.room, input.gpu_need, choices);
    if (count == 0)
        return 0;
    uint64_t drawn = draw(cycle->run ? cycle->run->seed : 0, DRAW_GPU, cycle->pod->identity, 0) %
                     (count + (size_t)MAX(0, input.room.idle - 1));
    return choices[MIN(drawn, count - 1)];
}

const struct kube_plugin random_plugin = {
    .name = "RandomScore",
    .points = BIT(AT_SCORE),
    .dependence = DEPENDS_ON_NODE,
    .score = score,
    .choose_gpu = choose_gpu,
};
