#include "model/gpus.h"

int64_t gpu_need(const struct catalog *catalog, const struct requests *requests)
{
    return amount_of(requests->needs, catalog->gpus.resource) * catalog->gpus.unit;
}

uint32_t gpu_need_bit(const struct catalog *catalog, const struct requests *requests)
{
    for (size_t i = 0; requests->gpu_milli && i < requests->needs.len; i++)
        if (requests->needs.at[i].resource == catalog->gpus.resource)
            return (uint32_t)1 << i;
    return 0;
}

void gpu_room_take(struct gpu_room *room, int64_t need, uint8_t gpu)
{
    room->free -= need;
    if (!gpu) {
        room->idle -= need / WHOLE_GPU;
        return;
    }
    while (room->last < gpu)
        room->taken[++room->last] = 0;
    room->idle -= room->taken[gpu] == 0;
    room->taken[gpu] += (int32_t)need;
    room->idle += room->taken[gpu] == 0;
}

/* Usage that does not belong to a GPU-sharing pod, such as a reservation, is counted as whole GPUs. */
void gpu_room_of(const struct cluster *cluster, uint32_t node, struct gpu_room *room)
{
    const struct gpu_kind *kind = &cluster->catalog->gpus;
    room->size = room->free = room->idle = room->last = 0;
    if (kind->resource == NONE)
        return;
    int64_t used = cluster->used[kind->resource][node] * kind->unit;
    room->idle = cluster->allocatable[kind->resource][node] * kind->unit / WHOLE_GPU;
    room->size = room->free = room->idle * WHOLE_GPU;
    for (size_t i = 0; used && i < cluster->pods_on_node[node].len; i++) {
        const struct pod *pod = cluster_pod(cluster, cluster->pods_on_node[node].at[i]);
        if (pod->gpu)
            gpu_room_take(room, pod->shape->spec->requests->gpu_milli, pod->gpu);
    }
    int64_t unshared = used - (room->size - room->free);
    gpu_room_take(room, (unshared + WHOLE_GPU - 1) / WHOLE_GPU * WHOLE_GPU, 0);
}

size_t gpu_choices(const struct gpu_room *room, int64_t share, uint8_t choices[MOST_SHARED_GPUS])
{
    size_t count = 0;
    uint8_t unused = 0;
    uint8_t last = (uint8_t)MIN(room->last + 1, MOST_SHARED_GPUS);
    for (uint8_t gpu = 1; gpu <= last; gpu++) {
        if (gpu_free(room, gpu) == WHOLE_GPU)
            unused = unused ? unused : gpu;
        else if (gpu_free(room, gpu) >= share)
            choices[count++] = gpu;
    }
    if (unused && room->idle > 0)
        choices[count++] = unused;
    return count;
}

uint8_t gpu_tightest(const struct gpu_room *room, int64_t share)
{
    uint8_t choices[MOST_SHARED_GPUS];
    uint8_t best = 0;
    for (size_t i = 0, count = gpu_choices(room, share, choices); i < count; i++)
        if (!best || gpu_free(room, choices[i]) < gpu_free(room, best))
            best = choices[i];
    return best;
}

bool gpus_fit(const struct cluster *cluster, const struct requests *requests, uint32_t node)
{
    struct gpu_room room;
    gpu_room_of(cluster, node, &room);
    return requests_share_gpu(requests) ? gpu_tightest(&room, requests->gpu_milli) != 0
                                        : room.idle * WHOLE_GPU >= requests->gpu_milli;
}

bool gpus_overfull(const struct cluster *cluster, uint32_t node)
{
    struct gpu_room room;
    gpu_room_of(cluster, node, &room);
    for (uint8_t gpu = 1; gpu <= room.last; gpu++)
        if (gpu_free(&room, gpu) < 0)
            return true;
    return room.idle < 0;
}

uint8_t gpu_by_default(const struct cluster *cluster, uint32_t node, int64_t share)
{
    struct gpu_room room;
    gpu_room_of(cluster, node, &room);
    uint8_t best = gpu_tightest(&room, share);
    if (best)
        return best;
    for (uint8_t gpu = 1; gpu <= room.last; gpu++)
        if (room.taken[gpu] && (!best || room.taken[gpu] < room.taken[best]))
            best = gpu;
    return MAX(best, 1);
}
