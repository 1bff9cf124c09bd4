/* inflate_arrivals.h - the packing experiment of Weng et al., "Beware of Fragmentation", USENIX ATC 2023
 *
 * The demand's tasks are shuffled.  The list is then shortened, or extended with random copies, until it
 * requests `inflation` times the cluster's GPUs.  Pods arrive one at a time and never finish.  A pod that
 * still has no node when the next is due is deleted.  The order depends only on the seed, so it is the same
 * under every policy. */
#ifndef ENGINE_INFLATE_ARRIVALS_H
#define ENGINE_INFLATE_ARRIVALS_H

#include "engine/controller.h"

/* The time between arrivals.  It is longer than any scheduler needs for one pod at its usual settings. */
#define INFLATE_INTERVAL (10 * SECOND)

/* Pass the result to engine_add_controller. */
struct controller *inflate_arrivals_create(struct engine *engine);

#endif
