/* cluster_queue.c - Kueue's ClusterQueue: podsim keeps its spec, for its quotas, cohort and preemption
 * rules */
#include "decode/decode.h"

const struct kind_type kueue_cluster_queue_kind = {
    .name = "ClusterQueue",
    .group = "kueue.x-k8s.io",
    .resource = "clusterqueues",
    .fields = whole_spec_fields,
    .plain_fields = "nominalQuota borrowingLimit lendingLimit coveredResources queueingStrategy "
                    "reclaimWithinCohort withinClusterQueue policy stopPolicy whenCanBorrow "
                    "whenCanPreempt weight",
};
