/* objection.h - why a descheduler leaves alone a pod that one of its plugins would evict */
#ifndef POLICY_DESCHEDULER_OBJECTION_H
#define POLICY_DESCHEDULER_OBJECTION_H

#include <stdbool.h>

enum objection {
    NO_OBJECTION,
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
    OBJECTIONS
};

static inline bool objection_lasts(enum objection objection)
{
    return objection >= NOT_A_CANDIDATE && objection <= OTHER_SCHEDULER;
}

/* As the results name it: the setting, where one is the reason. */
const char *objection_name(enum objection objection);

/* A warning for the ones that users of Koordinator's guide do not expect; else NULL. */
const char *objection_warning(enum objection objection);

#endif
