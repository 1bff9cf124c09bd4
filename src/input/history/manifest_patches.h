/* manifest_patches.h - merges manifests that have the annotation podsim/patch into their objects
 *
 * Such a manifest states only some fields, as for `kubectl apply --server-side`.  An object of a snapshot
 * gets the patch at time 0, so a changed template rolls out.  An object of a log or a scenario is taken to
 * have had the patch all along, and so are the pods that a log shows of it. */
#ifndef INPUT_HISTORY_MANIFEST_PATCHES_H
#define INPUT_HISTORY_MANIFEST_PATCHES_H

#include "input/history/history_builder.h"

/* Call this between history_apply_changes and history_apply_manifests. */
void history_apply_manifest_patches(struct reader *reader, sorted_writes *sorted);

#endif
