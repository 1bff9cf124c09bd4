/* typical_pods.h - the commonest kinds of pod in a trace, and the free GPU capacity that they could not use
 *
 * This is the measure of fragmentation of Weng et al., "Beware of Fragmentation", USENIX ATC 2023.  Pods are
 * of one kind if they have the same CPU request, GPU request and node rules.  Memory is ignored. */
#ifndef MODEL_TYPICAL_PODS_H
#define MODEL_TYPICAL_PODS_H

#include "model/gpus.h"

enum { MOST_TYPICAL_PODS = 512 };

/* If the catalog has GPUs, add the commonest kinds of pod to it, until they cover 95% of the demand's
 * pods. */
void typical_pods_choose(struct catalog *catalog, const struct demand *demand);

/* Add one kind of pod, as when reading it from stored results.  Kinds beyond MOST_TYPICAL_PODS are
 * ignored. */
void typical_pods_add(struct catalog *catalog, const struct shape *shape, int64_t pods);

/* The typical pods that request GPUs, and whose node selector and affinity match a given node. */
struct typical_gpu_pods {
    const struct typical_pod *at[MOST_TYPICAL_PODS];
    size_t len;
    int64_t all_pods; /* the number of pods of all typical kinds, including those not listed in `at` */
};
void typical_gpu_pods_for(const struct catalog *catalog, const struct object *node,
                          struct typical_gpu_pods *takers);

/* For each typical pod, find the free thousandths of a GPU that it could not use on a node with `spare_cpu`
 * free, and return the sum.  Divide by `all_pods` to get the mean. */
int64_t gpu_fragments(const struct typical_gpu_pods *takers, const struct gpu_room *room, int64_t spare_cpu);

#endif
