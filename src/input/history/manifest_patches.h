/* manifest_patches.h - merges manifests that have the annotation podsim/patch into their objects
 *
 * Such a manifest states only some fields, and acts as it would with `kubectl patch`.
 *
 * - An object of a snapshot gets it at time 0, and a workload of a log at the log's end.  A changed template
 *   then rolls out.
 * - Any other object, of a log or a scenario, has it in every version.
 * - A patch that is part of a change acts at its own time: see objects/applying.h. */
#ifndef INPUT_HISTORY_MANIFEST_PATCHES_H
#define INPUT_HISTORY_MANIFEST_PATCHES_H

#include "input/history/history_builder.h"

/* Call this between history_apply_changes and history_apply_manifests. */
void history_apply_manifest_patches(struct reader *reader, sorted_writes *sorted);

#endif
