/* gpus.h - a node's GPUs as devices, which pods may share
 *
 * A pod asks for thousandths, in the resource GPU_MILLI.  Less than 1000 is a share of one GPU, so two GPUs
 * with 300 free on each have no room for 500.  More is that many whole GPUs.  Whole GPUs are all alike, so
 * only the shared ones are numbered, from 1, and the only state is the number that each sharing pod has. */
#ifndef MODEL_GPUS_H
#define MODEL_GPUS_H

#include "model/cluster_state.h"

enum { MOST_SHARED_GPUS = 64 }; /* on one node */

struct gpu_room {
    int64_t size, free; /* thousandths, of all its GPUs */
    int64_t idle;       /* GPUs that nobody uses; negative on an overfull node */
    uint8_t last;       /* the highest number in use */
    /* By number, up to `last`: the thousandths taken; 0 for a number that is not in use. */
    int32_t taken[MOST_SHARED_GPUS + 1];
};

/* Thousandths of the catalog's GPU resource; 0 if it has none. */
int64_t gpu_need(const struct catalog *catalog, const struct requests *requests);

/* The bit of GPU_MILLI's position among the needs; 0 if it is not one of them. */
uint32_t gpu_need_bit(const struct catalog *catalog, const struct requests *requests);

void gpu_room_of(const struct cluster *cluster, uint32_t node, struct gpu_room *room);

/* What is free on the GPU of that number, which may be an idle one. */
static inline int32_t gpu_free(const struct gpu_room *room, uint8_t gpu)
{
    return WHOLE_GPU - (gpu <= room->last ? room->taken[gpu] : 0);
}

/* List the GPUs on which a share fits: those in use, by number, and then one idle GPU if there is any. */
size_t gpu_choices(const struct gpu_room *room, int64_t share, uint8_t choices[MOST_SHARED_GPUS]);

/* The choice with least room, and the lowest of equals; 0 if there is none. */
uint8_t gpu_tightest(const struct gpu_room *room, int64_t share);

/* Put a pod in the room, or with a negative `need` take it out.  `gpu` is 0 for whole GPUs. */
void gpu_room_take(struct gpu_room *room, int64_t need, uint8_t gpu);

/* Whether the devices have room for a pod that asks for GPU_MILLI. */
bool gpus_fit(const struct cluster *cluster, const struct requests *requests, uint32_t node);

bool gpus_overfull(const struct cluster *cluster, uint32_t node);

/* Where a share goes if nobody says: the tightest GPU, or on a node that has no room, the emptiest. */
uint8_t gpu_by_default(const struct cluster *cluster, uint32_t node, int64_t share);

#endif
