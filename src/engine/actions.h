/* actions.h - what a controller may do to the cluster, and ask about its pods
 *
 * Call the functions that change the cluster only from `wake` or from a timer.  Each takes effect at once, so
 * every controller, including the caller, has observed the changes before the function returns.  Lists in the
 * cluster, such as a node's `residents`, may have been reordered by then.
 *
 * The text of a cause or a reason must last as long as the trace. */
#ifndef ENGINE_ACTIONS_H
#define ENGINE_ACTIONS_H

#include "engine/controller.h"

struct eviction {
    const char *cause; /* the cause in the results; NULL means "drain" */
    bool deletes;      /* delete the pod directly, ignoring PodDisruptionBudgets */
    bool sets_grace;   /* `grace` overrides the pod's own grace period */
    usec grace;
};

/* Evict a pod, as the Eviction API does.  The pod keeps its resources until it has stopped, and its owner
 * replaces it.  Return false, and record the refusal, if a PodDisruptionBudget forbids the eviction.  Do
 * nothing to a pod that is already terminating. */
bool engine_evict(struct engine *engine, uint32_t pod, const struct eviction *eviction);

/* Whether a PodDisruptionBudget would forbid evicting the pod now. */
bool engine_pdb_would_refuse(const struct engine *engine, uint32_t pod);

/* Why the budgets refuse to evict the pod, as a clause that can follow "because"; NULL if they do not. Unless
 * `for_good` is NULL, it is set to whether they would refuse even if all their pods were ready. */
const char *engine_pdb_refusal(const struct engine *engine, uint32_t pod, bool *for_good);

/* The names of the PodDisruptionBudgets that cover the pod, for a message.  The text lasts as long as the
 * run. */
const char *engine_pdb_names(struct engine *engine, uint32_t pod);

/* Record that a controller wanted to evict a pod but did not, for example because of its own limits.  Only
 * the first refusal for each pod, cause and reason is kept, so a controller may skip passes that would repeat
 * it. */
void engine_refuse(struct engine *engine, uint32_t pod, const char *cause, const char *reason);

/* Set or clear a node's spec.unschedulable and the matching taint.  This overrides the trace's later versions
 * of the node, until one of them has the same value.  Uncordoning a node cancels its drain. */
void engine_cordon(struct engine *engine, uint32_t node, bool cordoned, const char *cause);

/* Drain a node, as `kubectl drain` does: cordon it, and evict every pod except DaemonSet pods and static
 * pods.  Refused evictions are retried when a PodDisruptionBudget allows more disruptions. */
void engine_drain(struct engine *engine, uint32_t node, const char *cause);

/* Add an object, or replace it with a new version.  Its kind must have KIND_IN_VIEW.  This is how a
 * controller publishes state that changes during a run.  DaemonSets create their pods on a new node. */
void engine_put_object(struct engine *engine, const struct object *object);

/* Remove an object, if it exists.  Removing a node also removes the pods that are still on it. */
void engine_drop_object(struct engine *engine, enum kind kind, uint32_t id);

/* Whether a node like this one could come up now.  It cannot in a zone or a pool that is lost. */
bool engine_can_add_node(const struct engine *engine, const struct object *node);

/* Whether engine_can_add_node may ever return false, as far as is known now. */
bool engine_has_outages(const struct engine *engine);

/* Take none of the demand's later steps, and let the run end as soon as the cluster has settled. */
void engine_end_demand(struct engine *engine);

/* Make a node's kubelet fall silent, or speak again.  While it is silent, no pod on the node starts, finishes
 * or is gone.  The taint UNREACHABLE_TAINT silences a node too, and its removal ends the silence. */
void engine_silence_node(struct engine *engine, uint32_t node, bool silent);

/* Set a workload's replicas, or a Job's parallelism, until the trace next changes the workload.  Return the
 * number that was set, or -1 if the workload has no modelled controller.  A StatefulSet cannot grow past its
 * largest size in the trace or its autoscaler's maximum, because each of its pods has its own
 * PersistentVolumeClaims. */
int32_t engine_scale(struct engine *engine, uint32_t workload, int32_t replicas);

/* Retry the pod creations that admit_pod refused.  Call this when its answer may have changed. */
void engine_retry_creations(struct engine *engine);

/* Start a pod on the node.  `task` is that of a static pod, or of a DaemonSet that has no modelled
 * controller. */
void engine_add_daemon(struct engine *engine, uint32_t task, uint32_t node);

/* Whether some scheduler would try to place pods of this shape. */
bool engine_schedules(const struct engine *engine, const struct shape *shape);

bool engine_pod_is_ready(const struct engine *engine, uint32_t pod);

/* Whether the pod is on a node, and is due to start or to become ready. */
bool engine_pod_is_starting(const struct engine *engine, uint32_t pod);

/* Whether the pod, which is on a node, cannot start because a silent node still has its volume. */
bool engine_pod_awaits_volume(const struct engine *engine, uint32_t pod);

/* Whether the pod is a DaemonSet pod or a static pod.  A drain leaves these alone. */
bool engine_stays_on_node(const struct engine *engine, uint32_t pod);

/* The pod's task.  NULL if the trace lacks the pod, and a controller created it from a template. */
const struct task *engine_pod_task(const struct engine *engine, uint32_t pod);

/* A key for the pod's controller.  Pods with equal owner references have equal keys, so a Deployment has one
 * key for each of its ReplicaSets. */
#define NO_CONTROLLER UINT64_MAX
uint64_t engine_pod_controller(const struct engine *engine, uint32_t pod);

/* The pod's annotations that affect scheduling, as JSON.  Empty if there are none. */
sym engine_pod_annotations(const struct engine *engine, uint32_t pod);

/* The total run time that the pod needs; NEVER if it runs until it is removed. */
usec engine_pod_work(const struct engine *engine, uint32_t pod);

/* Whether a job has succeeded or failed, even if some of its pods have yet to stop. */
bool engine_job_is_decided(const struct engine *engine, uint32_t workload);

/* A workload's desired replicas, or a Job's parallelism; -1 if it has no modelled controller. */
int32_t engine_replicas(const struct engine *engine, uint32_t workload);

#endif
