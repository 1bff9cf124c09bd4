/* actions.h - what an actor on the clock, such as a descheduler or an autoscaler, may do to pods and nodes
 *
 * An actor is a `struct scheduler` that takes no pod.  It reads engine_truth, and calls these from `wake`
 * only.  Each takes effect at once, so every scheduler, the caller included, has observed the changes before
 * it returns, and lists in the cluster, such as a node's residents, may have been rearranged.
 *
 * A cause or a reason is text that lasts as long as the trace. */
#ifndef ENGINE_ACTIONS_H
#define ENGINE_ACTIONS_H

#include "engine/scheduler.h"

struct eviction {
    const char *cause; /* as the results name it; NULL for "drain" */
    bool deletes;      /* a plain deletion, which asks no budget */
    bool sets_grace;   /* `grace` takes the place of the pod's own */
    usec grace;
};

/* The eviction API.  The pod keeps its room until it has stopped, and its owner replaces it.  False if a
 * disruption budget refuses, which is recorded.  A pod that is already leaving is left to it. */
bool engine_evict(struct engine *engine, uint32_t pod, const struct eviction *eviction);

/* Whether a budget would refuse that eviction now. */
bool engine_pdb_would_refuse(const struct engine *engine, uint32_t pod);

/* Record that an actor wanted to evict a pod and held back, as for a limit of its own.  Only the first time
 * for each pod, cause and reason is kept, so passes that would repeat it may be skipped. */
void engine_refuse(struct engine *engine, uint32_t pod, const char *cause, const char *reason);

/* Set or clear spec.unschedulable, with the taint that follows it.  That outlasts the trace's later versions
 * of the node, until one of them agrees.  Uncordoning calls off a drain. */
void engine_cordon(struct engine *engine, uint32_t node, bool cordoned, const char *cause);

/* As `kubectl drain`: cordon, evict all but DaemonSets' and static pods, and retry as budgets allow. */
void engine_drain(struct engine *engine, uint32_t node, const char *cause);

/* Add a node, or a new version of one; DaemonSets follow.  Its id must have been given out before the run. */
void engine_put_node(struct engine *engine, const struct object *node);

/* Pods that are still on it are lost. */
void engine_drop_node(struct engine *engine, uint32_t node);

/* A DaemonSet's pod or a static one, which a drain leaves alone. */
bool engine_stays_on_node(const struct engine *engine, uint32_t pod);

/* NULL for a pod that the trace does not have, which a controller made from its template. */
const struct task *engine_pod_task(const struct engine *engine, uint32_t pod);

/* Equal for pods whose owner references are equal, so a Deployment has one for each of its ReplicaSets. */
#define NO_CONTROLLER UINT64_MAX
uint64_t engine_pod_controller(const struct engine *engine, uint32_t pod);

/* JSON, or empty: those of the pod's annotations that bear on scheduling. */
sym engine_pod_annotations(const struct engine *engine, uint32_t pod);

/* The run time that the pod needs in all; NEVER if it runs until it is removed. */
usec engine_pod_work(const struct engine *engine, uint32_t pod);

/* What a workload's controller wants, or for a Job its parallelism; -1 without a modelled controller. */
int32_t engine_replicas(const struct engine *engine, uint32_t workload);

#endif
