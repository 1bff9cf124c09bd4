/* reach.h - the nodes on which a volume can be used */
#ifndef MODEL_STORAGE_REACH_H
#define MODEL_STORAGE_REACH_H

#include "model/catalog.h"
#include "model/storage/specs.h"

/* Every part must allow a node, so a zeroed reach allows all. */
struct volume_reach {
    const struct object *volume;       /* a PersistentVolume, or NULL */
    const struct node_selector *nodes; /* or NULL */
    sym zone;                          /* or empty */
    /* For a volume that the run provisioned: the nodes that have the same labels as `origin` under `keys`. */
    const struct object *origin;
    topology_keys keys;
};

/* Whether the node meets the PersistentVolume's node affinity. */
bool volume_affinity_matches(const struct object *volume, const struct object *node);

/* What VolumeBinding checks: everything but a PersistentVolume's zone labels. */
bool reach_matches_affinity(const struct catalog *catalog, const struct volume_reach *reach,
                            const struct object *node);

/* What VolumeZone checks: a PersistentVolume's zone and region labels.  `volume` may be NULL.
 * volume_zone_label returns one of them, a zone if there is one, or NULL. */
const struct label *volume_zone_label(const struct catalog *catalog, const struct object *volume);
bool volume_zone_matches(const struct catalog *catalog, const struct object *volume,
                         const struct object *node);

static inline bool reach_includes(const struct catalog *catalog, const struct volume_reach *reach,
                                  const struct object *node)
{
    return reach_matches_affinity(catalog, reach, node) && volume_zone_matches(catalog, reach->volume, node);
}

/* A hash that is equal for reaches that are stated alike, whichever volumes they belong to. */
uint64_t reach_digest(const struct catalog *catalog, const struct volume_reach *reach);

/* The label that has replaced a beta zone or region label.  Any other key is returned as it is. */
const char *current_topology_key(const char *key);

#endif
