/* patch.h - applies Kubernetes patches to the fields that podsim keeps of an object
 *
 * An audit log does not record a patch's type, so podsim goes by the patch's form.  A list is a JSON Patch.
 * An object is a merge patch, a strategic merge patch or a server-side apply, and these are all merged alike:
 * null deletes a field, containers and volumes merge by name, and any other list is replaced. */
#ifndef INPUT_OBJECTS_PATCH_H
#define INPUT_OBJECTS_PATCH_H

#include "input/objects/reader.h"

/* Store in the write the part of the patch that changes fields which podsim keeps.  If there is no such part,
 * store nothing. */
void patch_keep(struct decoder *decoder, struct write *write, enum kind kind, struct value patch);

/* Apply the patch in `patch` to `object`, which must be a whole write.  `replicas` is the count to which a
 * workload has been scaled since `object` was written, or -1.  If the patch cannot be applied, return false
 * and leave the object unchanged. */
bool patch_apply(struct reader *reader, struct write *object, const struct write *patch, int32_t replicas);

/* Roll `node`, a whole write, back to its probable state before the write `change`.  `change` need not have a
 * patch. */
void patch_undo(struct reader *reader, struct write *node, const struct write *change);

#endif
