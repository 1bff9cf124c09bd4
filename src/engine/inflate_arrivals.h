/* inflate_arrivals.h - the packing experiment of Weng et al., "Beware of Fragmentation", USENIX ATC 2023
 *
 * The demand's tasks are shuffled, and then cut short or made up with random copies, until they ask for
 * `inflation` times the cluster's GPUs.  They come one at a time and never leave.  One that has no node when
 * the next is due is deleted.  The order follows from the seed alone, so it is the same under every policy.
 */
#ifndef ENGINE_INFLATE_ARRIVALS_H
#define ENGINE_INFLATE_ARRIVALS_H

#include "engine/controller.h"

/* Longer than any scheduler takes over one pod at its usual settings. */
#define INFLATE_INTERVAL (10 * SECOND)

/* For engine_add_controller. */
struct controller *inflate_arrivals_create(struct engine *engine);

#endif
