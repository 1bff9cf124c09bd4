/* gang_fit_error.h - why a gang does not fit, with amounts */
#ifndef POLICY_COMMON_GANG_FIT_ERROR_H
#define POLICY_COMMON_GANG_FIT_ERROR_H

#include "base/text.h"
#include "model/cluster.h"
#include "run/run.h"

struct gang_fit_error {
    const struct shape *shape; /* of the member that found no node */
    struct reason reason;      /* that member's own, as framework_cause gives it */
    int32_t fitted, needed;    /* members that have or found a node, and the gang's minimum */
};

/* The cause for the gang as a whole: what is fragmentation for one member is a shortage if the cluster's free
 * room is too little for all who are missing.  `view` still holds the members that fitted.  The words go to
 * `message`; with NULL there are none, and the nodes are looked at only if the cause depends on them. */
struct reason gang_fit_error_reason(const struct cluster *view, const struct gang_fit_error *fit_error,
                                    struct text *message);

#endif
