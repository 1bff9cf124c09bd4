/* operator.h - the controller of operators' workloads, such as JobSets and RayClusters */
#ifndef ENGINE_WORKLOADS_OPERATOR_H
#define ENGINE_WORKLOADS_OPERATOR_H

#include "engine/workloads/workload_state.h"

/* Set when and how each operator's job ended.  Its pods alone do not show that, as some outlive it. */
void operator_jobs_finish(struct engine *engine);

#endif
