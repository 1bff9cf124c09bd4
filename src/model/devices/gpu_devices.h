/* gpu_devices.h - which of a cluster's devices are GPUs, for metrics
 *
 * A GPU is a device whose driver's name starts with "gpu.".  Partitions are left out, and so are the devices
 * of a node that offers its GPUs as a resource too.  These functions are only for a cluster with `devices`.
 */
#ifndef MODEL_DEVICES_GPU_DEVICES_H
#define MODEL_DEVICES_GPU_DEVICES_H

#include "model/devices/resolved_claims.h"

struct gpu_devices {
    int64_t offered, allocated;
    int64_t *on_node; /* a GPU that several nodes reach counts on the first */
    int64_t most_on_node;
    struct map classes; /* the names of the DeviceClasses that select some GPU */
};

struct gpu_devices gpu_devices_count(const struct cluster *cluster);
void gpu_devices_release(struct gpu_devices *gpus);

/* The GPUs that each request's first alternative asks for.  `All` counts as those of the largest node. */
int64_t gpus_in_claim(const struct gpu_devices *gpus, const struct resource_claim_spec *claim);

#endif
