/* recovery.h - how far each workload fell when nodes were lost or drained, whether it came back, and why not
 *
 * DaemonSet pods and static pods belong to their nodes, so they are left out.  For a job, or a pod without an
 * owner, a pod counts as ready while it runs and once it has succeeded. */
#ifndef POLICY_COMMON_RECOVERY_H
#define POLICY_COMMON_RECOVERY_H

#include "policy/common/node_loss.h"

typedef VEC(struct recovery) recoveries;

/* The workloads that lost a pod on those nodes or to preemption, and any that ended short after another
 * eviction.  The worst comes first.  Call this from the `finish` of a controller that joined after the
 * schedulers.  The caller releases the list. */
recoveries recoveries_after(struct engine *engine, const struct node_loss *loss);

#endif
