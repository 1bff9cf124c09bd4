#include "model/storage/attachments.h"

#include "base/hash.h"
#include "model/storage/records_internal.h"

struct counting {
    const struct cluster *cluster;
    const struct csi_driver *driver;
    bool takes_unknown;
    const struct map *attached; /* the volumes of the node's pods */
    struct map *counted;        /* where new ones are added */
};

/* The node's driver with the lowest limit, or NULL if it has no limit. */
static const struct csi_driver *tightest_driver(const struct csi_node_spec *node)
{
    const struct csi_driver *tightest = NULL;
    for (size_t i = 0; node && i < node->drivers.len; i++) {
        const struct csi_driver *driver = &node->drivers.at[i];
        if (driver->limit >= 0 && (!tightest || driver->limit < tightest->limit))
            tightest = driver;
    }
    return tightest;
}

bool attachments_have_limits(const struct cluster *cluster)
{
    return cluster->storage->csi_nodes.count;
}

bool attachments_surely_fit(const struct cluster *cluster, const struct shape *shape, uint32_t node)
{
    const struct csi_driver *tightest = tightest_driver(node_csi_drivers(cluster, cluster->nodes[node]));
    size_t uses = node_volumes(cluster, node)->uses;
    return !tightest ||
           uses + shape_claim_count(shape) + shape->spec->volumes->disks.len <= (size_t)tightest->limit;
}

static bool is_uncounted(const struct counting *counting, sym handle, uint32_t claim)
{
    uint64_t key = hash_mix(counting->driver->name, key_pair(handle, handle ? 0 : claim));
    return !map_get(counting->attached, key) && map_add(counting->counted, key, 1) == 1;
}

/* How many of the pod's volumes belong to the driver, and have not been counted yet. */
static int32_t count_new(const struct counting *counting, const struct shape *shape)
{
    int32_t count = 0;
    if (!shape->spec->volumes)
        return 0;
    for (size_t index = 0; index < shape_claim_count(shape); index++) {
        struct claim claim = shape_claim(counting->cluster, shape, index);
        if (claim.driver == UNKNOWN_DRIVER ? counting->takes_unknown : claim.driver == counting->driver->name)
            count +=
                claim.id == NONE ||
                is_uncounted(counting, claim.reach.volume ? claim.reach.volume->volume->handle : 0, claim.id);
    }
    EACH (disk, shape->spec->volumes->disks)
        count += disk->driver == counting->driver->name && is_uncounted(counting, disk->handle, 0);
    return count;
}

/* A scheduler asks about a full node for pod after pod, so the count is kept until it may have changed. */
static const struct node_volumes *count_attached(const struct cluster *cluster, uint32_t node,
                                                 const struct csi_node_spec *drivers)
{
    struct node_volumes *volumes = node_volumes(cluster, node);
    if (volumes->drivers == drivers && volumes->revision == cluster->storage->volumes_revision)
        return volumes;
    volumes->drivers = drivers;
    volumes->revision = cluster->storage->volumes_revision;
    volumes->counts.len = 0;
    map_reset(&volumes->attached);
    EACH (driver, drivers->drivers) {
        struct counting counting = { cluster, driver, driver == tightest_driver(drivers), &volumes->attached,
                                     &volumes->attached };
        int32_t count = 0;
        if (driver->limit >= 0)
            EACH (pod, cluster->pods_on_node[node])
                count += count_new(&counting, cluster_pod(cluster, *pod)->shape);
        vec_push(volumes->counts, (uint32_t)count);
    }
    return volumes;
}

void attachments_forget(const struct cluster *cluster, uint32_t node)
{
    node_volumes(cluster, node)->drivers = NULL;
}

bool attachments_exceed_limit(const struct cluster *cluster, const struct shape *shape, uint32_t node,
                              struct attachments *found)
{
    const struct csi_node_spec *drivers = node_csi_drivers(cluster, cluster->nodes[node]);
    if (!drivers)
        return false;
    const struct node_volumes *volumes = count_attached(cluster, node, drivers);
    EACH (driver, drivers->drivers) {
        struct counting counting = { cluster, driver, driver == tightest_driver(drivers), &volumes->attached,
                                     &cluster->storage->counted };
        if (driver->limit < 0)
            continue;
        map_reset(counting.counted);
        *found = (struct attachments){ driver, (int32_t)volumes->counts.at[driver - drivers->drivers.at],
                                       count_new(&counting, shape) };
        if (found->added && found->attached + found->added > driver->limit)
            return true;
    }
    return false;
}
