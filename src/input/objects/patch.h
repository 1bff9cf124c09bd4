/* patch.h - JSON, merge, strategic and server-side patches, on what podsim keeps of an object
 *
 * A log does not say which kind a patch is, so its shape decides.  A list is a JSON Patch.  An object is
 * merged: null deletes, containers and volumes merge by name, and any other list is replaced. */
#ifndef INPUT_OBJECTS_PATCH_H
#define INPUT_OBJECTS_PATCH_H

#include "input/objects/reader.h"

/* Give the write the part of the patch that touches fields which podsim keeps, if any part does. */
void patch_keep(struct decoder *decoder, struct write *write, enum kind kind, struct value patch);

/* Change a whole write into the object as a patch write leaves it.  `replicas` is a workload's since it was
 * last scaled, or -1.  False, with the object unchanged, if the patch does not fit it. */
bool patch_apply(struct reader *reader, struct write *object, const struct write *patch, int32_t replicas);

/* Change a whole write of a node into how it probably was before a write, which may have no patch. */
void patch_undo(struct reader *reader, struct write *node, const struct write *change);

#endif
