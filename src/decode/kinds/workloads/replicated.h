/* replicated.h - what Deployments, ReplicaSets, StatefulSets and DaemonSets have in common */
#ifndef DECODE_KINDS_WORKLOADS_REPLICATED_H
#define DECODE_KINDS_WORKLOADS_REPLICATED_H

#include "decode/decode.h"

#define REPLICATED_PLAIN_FIELDS "type maxSurge maxUnavailable podManagementPolicy"

extern const struct field replicated_fields[];

/* Both return a `struct workload_spec`.  A Deployment has its own function because its update strategy has
 * different field names and defaults. */
const void *decode_deployment(struct decoder *decoder, struct value object);
const void *decode_replicated(struct decoder *decoder, struct value object);

#endif
