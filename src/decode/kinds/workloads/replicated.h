/* replicated.h - what Deployments, ReplicaSets, StatefulSets and DaemonSets have in common */
#ifndef DECODE_KINDS_WORKLOADS_REPLICATED_H
#define DECODE_KINDS_WORKLOADS_REPLICATED_H

#include "decode/decode.h"

#define REPLICATED_PLAIN_FIELDS "type maxSurge maxUnavailable podManagementPolicy"

extern const struct field replicated_fields[];

/* Each gives a `struct workload_spec`.  A Deployment has other names and defaults for its update strategy. */
const void *decode_deployment(struct decoder *decoder, struct value object);
const void *decode_replicated(struct decoder *decoder, struct value object);

#endif
