/* claimed_gpus.h - the GPUs that a run's nodes offer, and its pods ask for, through device claims
 *
 * Amounts are in thousandths of a GPU.  They come from each object's last version, and not from what a policy
 * allocated, so that a pod asks for the same under every policy and before it is placed. */
#ifndef RUN_CLAIMED_GPUS_H
#define RUN_CLAIMED_GPUS_H

#include "run/run.h"

/* NULL if the run has no ResourceSlices.  The other functions accept that. */
struct claimed_gpus *claimed_gpus_create(const struct run *run);
void claimed_gpus_destroy(struct claimed_gpus *claimed);

int64_t claimed_gpus_on_node(const struct claimed_gpus *claimed, uint32_t node);

/* The pods that share a ResourceClaim each count an equal part of it. */
int64_t claimed_gpus_of_pod(struct claimed_gpus *claimed, const struct shape *shape);

#endif
