/* omissions.h - the parts of Dynamic Resource Allocation that a pod depends on, and that podsim or the input
 * lacks */
#ifndef MODEL_DEVICES_OMISSIONS_H
#define MODEL_DEVICES_OMISSIONS_H

#include "model/devices/claims.h"

/* Every object that the cluster has ever had counts, so one audit at the end covers a whole run. */
struct device_audit {
    const struct cluster *cluster; /* it need not have `devices` */
    uint64_t features;             /* those of the release, and the gates that the input shows to be on */
    struct notes *notes;
    bool found_claims; /* some audited pod gets devices */
    struct map seen;
};

/* Count the omissions for pods of this shape.  Each claim and each template is counted once. */
void device_audit_shape(struct device_audit *audit, const struct shape *shape);

/* Count the omissions that concern every pod with claims, and release the audit. */
void device_audit_finish(struct device_audit *audit);

/* Count an omission that --ignore ResourceClaim vouches for.  `what` ends with the cure, if there is one. */
void note_device_omission(struct notes *notes, const char *example, const char *what);

#define UNKNOWN_DEVICES_NOTE                                                                                 \
    "pods already have devices, but the input does not say which, so podsim takes the first that fit; add "  \
    "`kubectl get resourceclaims -A -o yaml` to the input"

#endif
