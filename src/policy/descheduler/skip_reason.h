/* skip_reason.h - why a descheduler does not evict a pod that one of its plugins chose */
#ifndef POLICY_DESCHEDULER_SKIP_REASON_H
#define POLICY_DESCHEDULER_SKIP_REASON_H

#include <stdbool.h>

enum skip_reason {
    NO_SKIP_REASON,
    ALREADY_MIGRATING,
    NOT_A_CANDIDATE, /* the pod is terminating, is a DaemonSet or static pod, or is not selected */

    /* Reasons that hold until the pod changes.  List a new one in skip_reason_lasts too. */
    NO_OWNER,
    LOCAL_STORAGE,
    VOLUME_CLAIM,
    DEVICE_CLAIM,
    HIGH_PRIORITY,
    PREFERS_TO_STAY,
    HIGHEST_EVICTION_COST,
    OTHER_SCHEDULER,

    /* Reasons that can end while the pod stays the same. */
    NO_DISRUPTION_BUDGET,
    TOO_FEW_REPLICAS,
    TOO_YOUNG,
    FITS_NOWHERE,
    EXPECTED_REPLICAS,
    OWNER_WITHOUT_SCALE,
    MIGRATING_GLOBALLY,
    MIGRATING_PER_NODE,
    MIGRATING_PER_NAMESPACE,
    MIGRATING_PER_WORKLOAD,
    UNAVAILABLE_PER_WORKLOAD,
    WORKLOAD_LIMITER,
    NAMESPACE_LIMITER,
    AFTER_FIVE_MISSES,
    NODE_CANNOT_EMPTY,

    TOTAL_LIMIT,
    NODE_LIMIT,
    NAMESPACE_LIMIT,
    DRY_RUN,
    SKIP_REASONS
};

/* Whether the results list the reason as a refused eviction. */
static inline bool skip_reason_is_recorded(enum skip_reason skip_reason)
{
    return skip_reason != NO_SKIP_REASON && skip_reason != ALREADY_MIGRATING &&
           skip_reason != NOT_A_CANDIDATE;
}

/* Whether the reason holds for as long as the pod itself does not change. */
bool skip_reason_lasts(enum skip_reason skip_reason);

/* The reason's name in the results.  If a setting is the reason, this is the setting's name. */
const char *skip_reason_name(enum skip_reason skip_reason);

/* A warning for the reasons that surprise users who follow Koordinator's guide.  NULL for other reasons. */
const char *skip_reason_warning(enum skip_reason skip_reason);

#endif
