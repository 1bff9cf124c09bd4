/* reservations.h - room on a node that is kept for a controller's next pod, as Koordinator's Reservations are
 *
 * The room counts as used in every scheduler's view, and not in the true cluster, whose kubelets know nothing
 * of it.  The next pod that the same controller creates claims the oldest of its reservations: the room is
 * given up and the pod is nominated to the node, so its own scheduler still places it. */
#ifndef ENGINE_RESERVATIONS_H
#define ENGINE_RESERVATIONS_H

#include "engine/controller.h"

/* Keep room for one more pod like `model`, and return the reservation's id.  From `wake` only. */
uint32_t engine_reserve(struct engine *engine, uint32_t model, uint32_t node);

/* Give up the room, unless a pod has claimed it.  From `wake` only. */
void engine_unreserve(struct engine *engine, uint32_t reservation);

/* The pod that claimed it, or NONE. */
uint32_t engine_claimant(const struct engine *engine, uint32_t reservation);

#endif
