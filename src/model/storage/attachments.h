/* attachments.h - count a node's volumes against the limits in its CSINode
 *
 * A volume that several pods share counts once.  One whose driver is unknown counts against the node's lowest
 * limit. */
#ifndef MODEL_STORAGE_ATTACHMENTS_H
#define MODEL_STORAGE_ATTACHMENTS_H

#include "model/storage/claims.h"

struct attachments {
    const struct csi_driver *driver;
    int32_t attached; /* for the node's pods */
    int32_t added;    /* for the incoming pod */
};

/* Whether any node may have a limit. */
bool attachments_have_limits(const struct cluster *cluster);

/* Whether no count could show a pod of this shape to exceed a limit of the node.  This is much quicker than
 * counting. */
bool attachments_surely_fit(const struct cluster *cluster, const struct shape *shape, uint32_t node);

/* Discard the node's last count, so that the next question about it is answered from its pods. */
void attachments_forget(const struct cluster *cluster, uint32_t node);

/* Whether a pod of this shape would exceed a limit of the node.  If so, `found` says which. */
bool attachments_exceed_limit(const struct cluster *cluster, const struct shape *shape, uint32_t node,
                              struct attachments *found);

#endif
