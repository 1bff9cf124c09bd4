/* objection.h - why a descheduler leaves alone a pod that one of its plugins would evict */
#ifndef POLICY_DESCHEDULE_OBJECTION_H
#define POLICY_DESCHEDULE_OBJECTION_H

enum objection {
    NO_OBJECTION,
    NOT_A_CANDIDATE, /* it is leaving, belongs to its node, or is not selected: no refusal is recorded */

    NO_OWNER,
    LOCAL_STORAGE,
    VOLUME_CLAIM,
    DEVICE_CLAIM,
    NO_DISRUPTION_BUDGET,
    HIGH_PRIORITY,
    PREFERS_TO_STAY,
    TOO_FEW_REPLICAS,
    TOO_YOUNG,
    FITS_NOWHERE,

    OTHER_SCHEDULER,
    HIGHEST_EVICTION_COST,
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

/* As the results name it: the setting, where one is the reason. */
const char *objection_name(enum objection objection);

/* A warning for the ones that users of Koordinator's guide do not expect; else NULL. */
const char *objection_warning(enum objection objection);

#endif
