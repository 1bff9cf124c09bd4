/* skip_reason.h - why a descheduler leaves alone a pod that one of its plugins would evict */
#ifndef POLICY_DESCHEDULER_SKIP_REASON_H
#define POLICY_DESCHEDULER_SKIP_REASON_H

#include <stdbool.h>

enum skip_reason {
    NO_SKIP_REASON,
    ALREADY_MIGRATING,
    NOT_A_CANDIDATE, /* it is leaving, belongs to its node, or is not selected */

    /* From here on they are recorded as refusals. */
    NO_OWNER,
    LOCAL_STORAGE,
    VOLUME_CLAIM,
    DEVICE_CLAIM,
    HIGH_PRIORITY,
    PREFERS_TO_STAY,
    HIGHEST_EVICTION_COST,
    OTHER_SCHEDULER,

    /* And from here on they can pass while the pod stays as it is. */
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

/* Whether the results list it as a refused eviction. */
static inline bool skip_reason_is_recorded(enum skip_reason skip_reason)
{
    return skip_reason != NO_SKIP_REASON && skip_reason != ALREADY_MIGRATING &&
           skip_reason != NOT_A_CANDIDATE;
}

/* Whether it holds for as long as the pod itself does not change. */
bool skip_reason_lasts(enum skip_reason skip_reason);

/* As the results name it: the setting, where one is the reason. */
const char *skip_reason_name(enum skip_reason skip_reason);

/* A warning for the ones that users of Koordinator's guide do not expect; else NULL. */
const char *skip_reason_warning(enum skip_reason skip_reason);

#endif
