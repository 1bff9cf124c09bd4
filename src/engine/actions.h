/* actions.h - what a controller may do to the cluster, and ask about its pods
 *
 * Call the functions that act only from `wake` or from a timer.  Each takes effect at once, so every
 * controller, the caller included, has observed the changes before it returns.  Lists in the cluster, such as
 * a node's residents, may have been rearranged by then.
 *
 * A cause or a reason is text that lasts as long as the trace. */
#ifndef ENGINE_ACTIONS_H
#define ENGINE_ACTIONS_H

#include "engine/controller.h"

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

/* Add an object of a kind that has KIND_IN_VIEW, or replace it with a new version.  This is how a controller
 * publishes state that changes in a run.  DaemonSets follow a new node. */
void engine_put_object(struct engine *engine, const struct object *object);

/* Remove it, if it is there.  Pods that are still on a node are lost with it. */
void engine_drop_object(struct engine *engine, enum kind kind, uint32_t id);

/* Set a workload's replicas, or a Job's parallelism, until the trace next changes the workload.  Return the
 * number that was set, or -1 if the workload has no modelled controller.  A StatefulSet cannot grow past its
 * largest size in the trace, since each of its pods has claims of its own. */
int32_t engine_scale(struct engine *engine, uint32_t workload, int32_t replicas);

/* Ask admit_pod again about the pods that were refused, since the answer may have changed. */
void engine_retry_creations(struct engine *engine);

/* Start a pod on the node from the task of a static pod, or of a DaemonSet that has no modelled controller.
 */
void engine_add_daemon(struct engine *engine, uint32_t task, uint32_t node);

/* Whether some scheduler would try to place pods of this shape. */
bool engine_schedules(const struct engine *engine, const struct shape *shape);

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
