#include "model/storage/omissions.h"

#include "base/hash.h"
#include "base/text.h"
#include "model/storage/records_internal.h"
#include "model/storage/static_volumes.h"

static const struct driver_traits *traits_of(const struct cluster *cluster, const struct claim *claim)
{
    return map_pointer(&cluster->storage->traits, claim->driver);
}

/* The scheduler goes by the CSIDriver.  If the input lacks that, a CSIStorageCapacity is the only sign. */
static bool needs_tracked_capacity(const struct cluster *cluster, const struct claim *claim, uint32_t node)
{
    const struct driver_traits *traits = traits_of(cluster, claim);
    bool is_tracked = traits
                          ? traits->tracks_capacity
                          : claim->class_id != NONE && class_state(cluster, claim->class_id)->has_capacities;
    return is_tracked && claim->phase == CLAIM_DELAYED &&
           static_volumes_find(cluster, &(struct volume_search){ claim->spec, claim->class_id,
                                                                 cluster->nodes[node], true }) == NONE;
}

bool claim_attaches_to_one_node(const struct cluster *cluster, const struct claim *claim)
{
    const struct driver_traits *traits = traits_of(cluster, claim);
    bool attaches = traits ? traits->attaches : claim->driver != 0;
    uint64_t modes = claim->reach.volume ? claim->reach.volume->volume->modes : claim->spec->modes;
    return claim->id != NONE && attaches && modes == BIT(READ_WRITE_ONCE);
}

/* A terminating pod soon gives its volume up, or else the engine keeps the new pod from starting. */
static bool is_attached_elsewhere(const struct cluster *cluster, const struct claim *claim, uint32_t node)
{
    return claim_attaches_to_one_node(cluster, claim) && claim_state(cluster, claim->id)->writers &&
           !map_get(&cluster->storage->writers, key_pair(claim->id, node));
}

static void note(const struct cluster *cluster, const struct shape *shape, const struct claim *claim,
                 const char *kind, const char *what, struct notes *notes)
{
    const struct catalog *catalog = cluster->catalog;
    notes_count_unmodelled(
        notes, kind,
        claim->id == NONE
            ? catalog_text(catalog, shape->namespace)
            : catalog_full_name(catalog, shape->namespace, catalog->names[KIND_PVC].at[claim->id].name).text,
        what);
}

void storage_note_omissions(const struct cluster *cluster, const struct shape *shape, uint32_t node,
                            struct notes *notes)
{
    for (size_t index = 0; index < shape_claim_count(shape); index++) {
        struct claim claim = shape_claim(cluster, shape, index);
        if (needs_tracked_capacity(cluster, &claim, node))
            note(cluster, shape, &claim, "CSIStorageCapacity",
                 "claims get a new volume from a driver that can run out of space, which podsim does not "
                 "model; check `kubectl get csistoragecapacities -A`",
                 notes);
        if (is_attached_elsewhere(cluster, &claim, node))
            note(
                cluster, shape, &claim, "ReadWriteOnce",
                "pods run in podsim, but would not start while a pod on another node has their ReadWriteOnce "
                "claim; give each pod its own claim, or use the strategy Recreate",
                notes);
    }
}
