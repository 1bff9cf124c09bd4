/* scaling.h - what an autoscaler needs of the engine, beside actions.h */
#ifndef ENGINE_SCALING_H
#define ENGINE_SCALING_H

#include "engine/actions.h"

/* Whether some scheduler would try to place pods of this shape. */
bool engine_schedules(const struct engine *engine, const struct shape *shape);

/* Start a pod on the node from the task of a static pod, or of a DaemonSet that has no modelled controller.
 */
void engine_add_daemon(struct engine *engine, uint32_t task, uint32_t node);

#endif
