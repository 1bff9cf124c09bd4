/* resize.h - in-place resizes, which change one pod and never its replacement */
#ifndef MODEL_RESIZE_H
#define MODEL_RESIZE_H

#include "base/map.h"
#include "model/demand.h"

/* Whether two versions of one pod differ in their requests or limits. */
bool pod_is_resized(const struct pod_spec *before, const struct pod_spec *after);

/* `shapes` holds what updates have made of each task's shape.  Add a STEP_UPDATE to it. */
void task_shapes_update(struct map *shapes, const struct demand *demand, const struct step *step);

/* The shape of the task's next pod, or NULL if no update has changed it.  Its first pod gets every update
 * that it has missed.  A replacement gets those before any resize, such as the removal of a scheduling gate.
 * `task_pods` has each task's latest pod, or NONE.  `task` may be NONE. */
const struct shape *task_shapes_find(const struct map *shapes, const uint32_t *task_pods, uint32_t task);

#endif
