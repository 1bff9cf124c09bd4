/* gang_fit_error.h - why a gang does not fit, with amounts */
#ifndef POLICY_COMMON_GANG_FIT_ERROR_H
#define POLICY_COMMON_GANG_FIT_ERROR_H

#include "base/text.h"
#include "model/cluster.h"
#include "run/run.h"

/* How much of a resource is free on the nodes that these rules allow, at one revision of a view. */
struct free_room {
    const struct node_rules *rules; /* NULL until it is measured */
    uint64_t revision;
    uint32_t resource;
    double spare, largest;
};

struct gang_fit_error {
    const struct shape *shape; /* the shape of the member that found no node */
    struct reason reason;      /* why that member found no node, from framework_cause */
    int32_t fitted, needed;    /* members that have or found a node, and the gang's minimum */
};

/* Return why the gang as a whole does not fit.  One member's fragmentation becomes a shortage if the
 * cluster's free resources are too few for all the missing members.  `view` must still hold the members that
 * fitted.  An explanation is appended to `message`.  If `message` is NULL, the nodes are examined only when
 * the cause depends on them. */
struct reason gang_fit_error_reason(const struct cluster *view, const struct gang_fit_error *fit_error,
                                    struct text *message);

/* The same for a view that is in no trial.  `known` starts zeroed, and carries a measurement to the next
 * call. */
struct reason gang_fit_error_reason_reusing(const struct cluster *view,
                                            const struct gang_fit_error *fit_error, struct free_room *known,
                                            struct text *message);

struct engine;

/* Append why a gang cannot be tried: only `available` of its pods count towards its minimum. */
void describe_too_few_members(struct engine *engine, uint32_t gang, int32_t available, int32_t gated,
                              struct text *message);

#endif
