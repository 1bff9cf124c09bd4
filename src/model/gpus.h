/* gpus.h - a node's GPUs as separate devices, which pods may share
 *
 * A pod requests thousandths of a GPU, in the resource GPU_MILLI.  A request below 1000 is a share of one
 * GPU, so two GPUs with 300 free on each have no room for 500.  A request of 1000 or more is for whole GPUs.
 *
 * Whole GPUs are interchangeable, so only shared GPUs are numbered, starting at 1.  The only stored state is
 * the GPU number of each pod that shares one. */
#ifndef MODEL_GPUS_H
#define MODEL_GPUS_H

#include "model/cluster_state.h"

enum { MOST_SHARED_GPUS = 64 }; /* on one node */

struct gpu_room {
    int64_t size, free; /* in thousandths, summed over the node's GPUs */
    int64_t idle;       /* the number of unused GPUs; negative on an overcommitted node */
    uint8_t last;       /* the highest GPU number in use */
    /* The thousandths in use on each GPU, by number, up to `last`.  A number that is not in use has 0. */
    int32_t taken[MOST_SHARED_GPUS + 1];
};

/* A pod's GPU request in thousandths, or 0 if the catalog has no GPU resource. */
int64_t gpu_need(const struct catalog *catalog, const struct requests *requests);

/* A mask with one bit set, for the position of GPU_MILLI in requests->needs.  It is 0 if the pod does not
 * request GPU_MILLI. */
uint32_t gpu_need_bit(const struct catalog *catalog, const struct requests *requests);

void gpu_room_of(const struct cluster *cluster, uint32_t node, struct gpu_room *room);

/* The thousandths that are free on the GPU with this number, which may be an idle GPU. */
static inline int32_t gpu_free(const struct gpu_room *room, uint8_t gpu)
{
    return WHOLE_GPU - (gpu <= room->last ? room->taken[gpu] : 0);
}

/* List the GPUs on which a share fits, and return how many there are.  GPUs that are in use come first, by
 * number, followed by one idle GPU if the node has any. */
size_t gpu_choices(const struct gpu_room *room, int64_t share, uint8_t choices[MOST_SHARED_GPUS]);

/* Return the GPU with the least free room on which the share fits, or 0 if there is none.  The lowest number
 * wins a tie. */
uint8_t gpu_tightest(const struct gpu_room *room, int64_t share);

/* Count a pod's request as used, or release it with a negative `need`.  `gpu` is 0 for whole GPUs. */
void gpu_room_take(struct gpu_room *room, int64_t need, uint8_t gpu);

/* Whether the node's GPUs have room for a pod that requests GPU_MILLI. */
bool gpus_fit(const struct cluster *cluster, const struct requests *requests, uint32_t node);

bool gpus_overfull(const struct cluster *cluster, uint32_t node);

/* Choose a GPU for a share when the scheduler has not chosen one.  The result is that of gpu_tightest, or the
 * least used GPU if the share fits on none. */
uint8_t gpu_by_default(const struct cluster *cluster, uint32_t node, int64_t share);

#endif
