/* workload.h - what the status of Kueue's objects says about Workloads */
#ifndef DECODE_KINDS_KUEUE_WORKLOAD_H
#define DECODE_KINDS_KUEUE_WORKLOAD_H

#include "decode/decode.h"
#include "model/write.h"

bool workload_has_condition(struct value workload, const char *type);

/* Set the write's `scheduled` to when quota was reserved, `started` to when the Workload was admitted,
 * `reason` to why it is evicted, and `nominated` to the UID of its preemptor. */
void decode_workload_conditions(struct decoder *decoder, struct write *write, struct value workload);

/* How many Workloads wait in the ClusterQueue or hold its quota, by its status. */
int32_t decode_workload_count(struct value cluster_queue);

#endif
