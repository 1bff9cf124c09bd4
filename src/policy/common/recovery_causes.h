/* recovery_causes.h - why a workload did not get its pods back, in plain words; only recovery.c uses this */
#ifndef POLICY_COMMON_RECOVERY_CAUSES_H
#define POLICY_COMMON_RECOVERY_CAUSES_H

#include "policy/common/node_loss.h"

/* A workload's pods that tell why.  Each may be NONE. */
struct telling_pods {
    uint32_t lost;    /* one that it lost */
    uint32_t pending; /* at the end; or else the replacement that waited longest */
    uint32_t on_silent_node;
    uint32_t unready; /* on a sound node at the end */
    bool job_failed;
};

/* Set `cause` and `awaits_node_deletion`. */
void explain_no_recovery(struct engine *engine, const struct node_loss *loss, const struct telling_pods *pods,
                         struct recovery *recovery);

/* What a pod that has since been placed mostly waited for, or NULL. */
const char *why_delayed(struct engine *engine, uint32_t pod);

#endif
