/* typical_pods.h - the commonest kinds of pod in a trace, and the GPU room that they could not use
 *
 * This is the measure of fragmentation of Weng et al., "Beware of Fragmentation", USENIX ATC 2023.  Pods are
 * of one kind if they ask for the same CPU, GPUs and nodes; memory plays no part. */
#ifndef MODEL_TYPICAL_PODS_H
#define MODEL_TYPICAL_PODS_H

#include "model/gpus.h"

enum { MOST_TYPICAL_PODS = 512 };

/* Give a catalog that has GPUs the commonest kinds in the demand, until they cover 95% of its pods. */
void typical_pods_choose(struct catalog *catalog, const struct demand *demand);

/* Add one such kind, as when reading them back.  Those beyond the limit are ignored. */
void typical_pods_add(struct catalog *catalog, const struct shape *shape, int64_t pods);

/* The typical pods that ask for GPUs and may go to one node. */
struct gpu_takers {
    const struct typical_pod *at[MOST_TYPICAL_PODS];
    size_t len;
    int64_t all_pods; /* of every typical kind */
};
void gpu_takers_of(const struct catalog *catalog, const struct object *node, struct gpu_takers *takers);

/* The free thousandths that each typical pod could not use, with that much CPU spare, added up.  Divide by
 * `all_pods` for their mean. */
int64_t gpu_fragments(const struct gpu_takers *takers, const struct gpu_room *room, int64_t spare_cpu);

#endif
