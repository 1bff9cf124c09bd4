/* static_volumes.h - find an existing PersistentVolume that a claim can bind to */
#ifndef MODEL_STORAGE_STATIC_VOLUMES_H
#define MODEL_STORAGE_STATIC_VOLUMES_H

#include "model/storage/claims.h"

/* Call this for each new version of a volume.  `before` may be NULL. */
void static_volumes_add(const struct cluster *cluster, const struct object *volume,
                        const struct object *before);

struct volume_search {
    const struct pvc_spec *claim;
    uint32_t class;            /* or NONE */
    const struct object *node; /* a node that the volume must reach, or NULL */
    bool takes_any;            /* the caller asks only whether there is one */
};

/* The smallest free volume that suits the claim, and of equal ones the first by name; or NONE. */
uint32_t static_volumes_find(const struct cluster *cluster, const struct volume_search *search);

#endif
