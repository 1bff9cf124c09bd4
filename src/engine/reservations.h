/* reservations.h - resources kept on a node for a controller's next pod, like Koordinator's Reservations
 *
 * Reserved resources count as used in every scheduler's view.  They do not count in the true cluster, because
 * kubelets know nothing of reservations.  The next pod that the same controller creates claims that
 * controller's oldest reservation.  The resources are then released and the pod is nominated to the node, so
 * its own scheduler still places it. */
#ifndef ENGINE_RESERVATIONS_H
#define ENGINE_RESERVATIONS_H

#include "engine/controller.h"

/* Reserve resources for one more pod like the pod `model`, and return the reservation's id.  Call this only
 * from `wake`. */
uint32_t engine_reserve(struct engine *engine, uint32_t model, uint32_t node);

/* Release the reservation, unless a pod has claimed it.  Call this only from `wake`. */
void engine_unreserve(struct engine *engine, uint32_t reservation);

/* The pod that claimed the reservation, or NONE. */
uint32_t engine_claimant(const struct engine *engine, uint32_t reservation);

#endif
