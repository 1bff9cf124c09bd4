/* applied_manifests.h - applies manifests to the objects of a snapshot, as kubectl and the API server would
 *
 * A manifest is merged with the live object, left out if it changes nothing, or refused.  This concerns the
 * manifests that are given with a snapshot, and those of a change: see objects/applying.h.  In a scenario, a
 * manifest simply replaces the one before. */
#ifndef INPUT_HISTORY_APPLIED_MANIFESTS_H
#define INPUT_HISTORY_APPLIED_MANIFESTS_H

#include "input/history/history_builder.h"

/* Call this after history_apply_changes. */
void history_apply_manifests(struct reader *reader, sorted_writes *sorted);

#endif
