/* batch_systems.h - add to a policy the batch systems that the input's cluster runs
 *
 * kube-scheduler alone would start the jobs that Kueue holds, and would place Volcano's gangs pod by pod. */
#ifndef POLICY_QUEUES_BATCH_SYSTEMS_H
#define POLICY_QUEUES_BATCH_SYSTEMS_H

#include "base/text.h"
#include "policy/component/policy.h"

/* Whether the gang is a Volcano Job, or has pods that name Volcano as their scheduler. */
bool gang_is_for_volcano(const struct catalog *catalog, const struct gang *gang);

bool volcano_is_in_use(const struct trace *trace);

/* Whether the input has ClusterQueues, and work that names a LocalQueue. */
bool kueue_is_in_use(const struct trace *trace);

/* Whether load_with_batch_systems may change a policy. */
bool batch_system_is_in_use(const struct trace *trace);

/* Load the policy `name` with `load`, which returns NULL on failure.  Join to it, and to `name`, the bundled
 * policies of the batch systems that the trace uses.  Volcano gets only the pods that name it.  A policy that
 * has queues of its own is taken as it is.  `default` gives way to the scheduler of the trace's other gangs.
 */
struct policy *load_with_batch_systems(struct trace *trace, struct text *name,
                                       struct policy *(*load)(void *context, struct trace *trace,
                                                              const char *name),
                                       void *context);

#endif
