/* omissions.h - what may keep a pod from running on its node for a reason of storage that is not modelled */
#ifndef MODEL_STORAGE_OMISSIONS_H
#define MODEL_STORAGE_OMISSIONS_H

#include "model/storage/claims.h"

/* Whether the claim is ReadWriteOnce, and its driver attaches volumes. */
bool claim_attaches_to_one_node(const struct cluster *cluster, const struct claim *claim);

/* Count an omission for each claim of the pod that needs a new volume from a driver with limited space, or
 * that cannot be attached while a pod on another node has it.  Call this before the pod is put on the node.
 */
void storage_note_omissions(const struct cluster *cluster, const struct shape *shape, uint32_t node,
                            struct notes *notes);

#endif
