#include "policy/descheduler/skip_reason.h"

#include <stddef.h>

bool skip_reason_lasts(enum skip_reason skip_reason)
{
    switch (skip_reason) {
    case NOT_A_CANDIDATE:
    case NO_OWNER:
    case LOCAL_STORAGE:
    case VOLUME_CLAIM:
    case DEVICE_CLAIM:
    case HIGH_PRIORITY:
    case PREFERS_TO_STAY:
    case HIGHEST_EVICTION_COST:
    case OTHER_SCHEDULER:
        return true;
    default:
        return false;
    }
}

const char *skip_reason_name(enum skip_reason skip_reason)
{
    static const char *const names[SKIP_REASONS] = {
        [NO_OWNER] = "no owner",
        [LOCAL_STORAGE] = "local storage",
        [VOLUME_CLAIM] = "volume claim",
        [DEVICE_CLAIM] = "device claim",
        [NO_DISRUPTION_BUDGET] = "no disruption budget",
        [HIGH_PRIORITY] = "priority",
        [PREFERS_TO_STAY] = "prefer-no-eviction",
        [TOO_FEW_REPLICAS] = "minReplicas",
        [TOO_YOUNG] = "minPodAge",
        [FITS_NOWHERE] = "fits nowhere",
        [OTHER_SCHEDULER] = "schedulerNames",
        [HIGHEST_EVICTION_COST] = "eviction-cost",
        [EXPECTED_REPLICAS] = "expected replicas",
        [OWNER_WITHOUT_SCALE] = "owner without scale",
        [MIGRATING_GLOBALLY] = "maxMigratingGlobally",
        [MIGRATING_PER_NODE] = "maxMigratingPerNode",
        [MIGRATING_PER_NAMESPACE] = "maxMigratingPerNamespace",
        [MIGRATING_PER_WORKLOAD] = "maxMigratingPerWorkload",
        [UNAVAILABLE_PER_WORKLOAD] = "maxUnavailablePerWorkload",
        [WORKLOAD_LIMITER] = "workload limiter",
        [NAMESPACE_LIMITER] = "namespace limiter",
        [AFTER_FIVE_MISSES] = "after five misses",
        [NODE_CANNOT_EMPTY] = "node cannot be emptied",
        [TOTAL_LIMIT] = "maxNoOfPodsToEvictTotal",
        [NODE_LIMIT] = "maxNoOfPodsToEvictPerNode",
        [NAMESPACE_LIMIT] = "maxNoOfPodsToEvictPerNamespace",
        [DRY_RUN] = "dry run",
    };
    return names[skip_reason];
}

const char *skip_reason_warning(enum skip_reason skip_reason)
{
    switch (skip_reason) {
    case OTHER_SCHEDULER:
        return "pods are never moved, because ReservationFirst skips pods whose scheduler is not in "
               "MigrationController's schedulerNames; add it there, or set defaultJobMode: EvictDirectly";
    case EXPECTED_REPLICAS:
        return "pods are never moved, because their owner's replica count is 1 or equals a per-workload "
               "limit; set MigrationController's skipCheckExpectedReplicas";
    case OWNER_WITHOUT_SCALE:
        return "pods are never moved, because MigrationController counts 0 replicas for an owner that cannot "
               "be scaled, such as a Job; annotate the pods with descheduler.alpha.kubernetes.io/evict";
    case AFTER_FIVE_MISSES:
        return "pods were skipped, because CustomPriority's BestEffort mode moves on to the next node after "
               "five pods in a row fit nowhere";
    default:
        return NULL;
    }
}
