/* claims.h - what a pod's ResourceClaims need of a node, in a cluster at one instant
 *
 * A template gives each pod a claim of its own.  That claim is no object, so the pods still share a shape.  A
 * claim is taken to be met if the input lacks it, or has no classes or no slices: see omissions.h.  Except
 * for pod_needs_devices, resource_is_of_devices and scored_usage, these functions are only for a cluster that
 * has `devices`. */
#ifndef MODEL_DEVICES_CLAIMS_H
#define MODEL_DEVICES_CLAIMS_H

#include "model/devices/resolved_claims.h"

/* Whether the pod requests a resource that a class provides, on the nodes that lack it. */
bool requests_use_devices(const struct cluster *cluster, const struct requests *requests);
bool resource_is_of_devices(const struct cluster *cluster, uint32_t resource);

struct resource_usage {
    int64_t allocatable, used;
};

/* For a resource that a class provides: the class's devices that are the node's own, and those in use. */
struct resource_usage usage_of_class_devices(const struct cluster *cluster, uint32_t resource, uint32_t node);

/* What scores count of any resource on the node. */
static inline struct resource_usage scored_usage(const struct cluster *cluster, uint32_t resource,
                                                 uint32_t node)
{
    int64_t allocatable = cluster->allocatable[resource][node];
    return allocatable == 0 && cluster->devices && resource_is_of_devices(cluster, resource)
               ? usage_of_class_devices(cluster, resource, node)
               : (struct resource_usage){ allocatable, cluster->used[resource][node] };
}

static inline bool pod_needs_devices(const struct cluster *cluster, const struct shape *shape)
{
    return cluster->devices &&
           (shape->spec->resource_claims.len || requests_use_devices(cluster, shape->spec->requests));
}

void pod_claims_resolve(struct pod_claims *claims, const struct cluster *cluster, const struct shape *shape);
void pod_claims_release(struct pod_claims *claims);

struct claims_fit pod_claims_fit(const struct pod_claims *claims, const struct cluster *cluster,
                                 uint32_t node, bool uses_cache);

struct known_fits {
    uint64_t met, unmet;
};

/* What pod_claims_fit's cache says of the nodes whose bits are set in `mask`. */
struct known_fits known_fits(const struct pod_claims *claims, const struct cluster *cluster,
                             const uint32_t *nodes, uint64_t mask);

/* It grows whenever pod_claims_fit may change for a node that the cluster has not marked as touched. */
uint64_t devices_revision(const struct cluster *cluster);

/* For users: which request the node cannot meet, and by how much.  Nothing is written if it meets all. */
void describe_unmet_claims(const struct cluster *cluster, const struct shape *shape, uint32_t node,
                           struct text *out);

/* It is higher for a node with more free devices that the pod could use, and then with more that it selects.
 */
uint64_t rank_by_supply(const struct cluster *cluster, const struct shape *shape, uint32_t node);

/* The devices of a pod that is on a node, or NULL if it has none.  The result lasts as long as the arena. */
const struct pod_devices *devices_of_pod(const struct cluster *cluster, uint32_t pod, struct arena *arena);

/* How long the pod may keep its devices, given their NoExecute taints; NEVER for no limit. */
usec pod_device_toleration_time(const struct cluster *cluster, uint32_t pod);

/* Whether the pod is on a node that could not meet its claims. */
bool pod_lacks_devices(const struct cluster *cluster, uint32_t pod);

/* Whether other claims have taken any of the devices that a CHANGE_DEVICES has planned for the pod. */
bool planned_devices_are_taken(const struct cluster *cluster, uint32_t pod);

struct plan_check {
    uint32_t claims;  /* those for which a CHANGE_DEVICES has planned a new allocation */
    uint32_t matched; /* those of them to which first fit gives the same devices */
};

/* For a pod that is about to be put on the node. */
struct plan_check check_planned_devices(const struct cluster *cluster, uint32_t pod, uint32_t node);

/* Count the devices whose driver's name starts with "gpu.", and those of them that claims have.  Partitions
 * are left out, and so are the devices of a node that offers its GPUs as a resource too. */
void count_gpu_devices(const struct cluster *cluster, int64_t *offered, int64_t *allocated);

#endif
