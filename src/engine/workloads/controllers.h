/* controllers.h - the engine's interface to the workload controllers */
#ifndef ENGINE_WORKLOADS_CONTROLLERS_H
#define ENGINE_WORKLOADS_CONTROLLERS_H

#include "engine/state_internal.h"

struct controllers *controllers_create(struct engine *engine);

void controllers_finish(struct engine *engine); /* adds the jobs to the run */
void controllers_destroy(struct engine *engine);

void controllers_take_step(struct engine *engine, const struct step *step);
void controllers_handle(struct engine *engine, struct event event);

/* These only update state and plan events.  They never create or remove a pod. */
void controllers_observe(struct engine *engine, uint32_t pod, enum pod_transition transition);
void controllers_observe_status(struct engine *engine,
                                uint32_t pod); /* the pod has been bound, or has started */
void controllers_observe_nodes(struct engine *engine);

/* Sync a workload whose spec or scale has changed, or whose gang has been admitted or suspended. */
void controllers_reconsider(struct engine *engine, uint32_t workload);

/* For engine_scale. */
int32_t controllers_scale(struct engine *engine, uint32_t workload, int32_t replicas);

bool controllers_may_make_pods(const struct engine *engine, uint32_t workload);

usec controllers_min_ready(const struct engine *engine, uint32_t pod);

/* The desired replicas; -1 while the workload has no modelled controller. */
int32_t controllers_replicas(const struct engine *engine, uint32_t workload);

/* The desired replicas, as a PodDisruptionBudget sees them.  A workload without a modelled controller is
 * taken to want its active pods, and a replacement for each evicted pod. */
int32_t controllers_scale_of(const struct engine *engine, uint32_t workload);

#endif
