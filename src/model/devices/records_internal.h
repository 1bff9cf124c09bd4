/* records_internal.h - what a cluster remembers about devices, beyond the objects themselves */
#ifndef MODEL_DEVICES_RECORDS_INTERNAL_H
#define MODEL_DEVICES_RECORDS_INTERNAL_H

#include "model/devices/resolved_claims.h"

typedef VEC(struct allocated_device) device_list;

struct listed_slice {
    const struct object *object;
    bool is_gone; /* only copies of its node still have it */
};

typedef VEC(struct listed_slice) slice_list;

/* A device as one node sees it. */
struct node_device {
    const struct device *device;
    const struct resource_slice *slice;
    uint64_t key;
    sym copy;                  /* see struct allocated_device */
    bool is_reachable;         /* otherwise it matters only for the counters that it consumes */
    uint64_t tested, selected; /* a cache, with a bit for each of `selections` */
};

struct node_devices {
    VEC(struct node_device) devices; /* in the order in which the allocator tries them */
    struct map counters;             /* their amounts, by counter_key */
    bool has_incomplete_pool;
    uint64_t layout; /* the cluster's, when the list was made; 0 if it is out of date */
};

struct claim_record {
    device_list devices;
    uint32_t users; /* the pods on nodes that name it */
    uint32_t node;  /* for which it was allocated, or NONE */
    bool is_allocated;
    bool is_held; /* for pods that the input lacks */
};

struct pod_record {
    const struct pod_devices *planned;
    device_list devices;
    index_vec claims; /* by index into its resource_claims: the id of a ResourceClaim, or NONE */
    bool is_on_node, is_unmet;
};

/* The last answer for one node and one kind of pod. */
struct cached_fit {
    uint64_t stamp;
    struct claims_fit fit;
};

enum { CACHED_KINDS_OF_POD = 256 };

struct cluster_devices {
    slice_list shared_slices; /* those that belong to no single node */
    VEC(slice_list) node_slices;
    struct map node_slices_by_name;
    struct map shared_keys;               /* the devices that shared slices have had */
    struct map generations, slice_counts; /* by pool: the newest; and by pool and generation */
    struct map classes_by_resource;
    struct map last_versions; /* by kind and id, even of objects that have gone */
    struct map users;         /* by device_key */
    VEC(struct claim_record) claims;
    VEC(struct pod_record) pods;

    uint64_t layout;              /* counts changes to slices, from 1 */
    uint64_t revision;            /* see devices_revision */
    VEC(uint64_t) node_revisions; /* count changes to a node and its own devices */

    bool has_copies; /* some node has had the slices of another */

    /* Caches. */
    VEC(struct node_devices) nodes;
    struct map matches, selector_errors; /* by selector and facts */
    struct map selections; /* a number from 1 for each list of a class's and a request's selectors */
    VEC(struct cached_fit) fits[CACHED_KINDS_OF_POD];

    /* Scratch. */
    struct pod_claims resolved;
    struct allocator *allocator;
};

static inline uint64_t pool_key(const struct resource_slice *slice)
{
    return key_pair(slice->driver, slice->pool);
}

static inline uint64_t generation_key(const struct resource_slice *slice)
{
    return hash_mix(hash_mix(0, pool_key(slice)), (uint64_t)slice->generation);
}

static inline uint64_t counter_key(const struct resource_slice *slice, const struct device_counter *counter)
{
    return device_key(slice->driver, slice->pool, counter->set, counter->name);
}

static inline const struct object *named_object(const struct cluster *cluster, enum kind kind, sym namespace,
                                                sym name)
{
    return cluster_object(cluster, kind, catalog_find(cluster->catalog, kind, namespace, name));
}

/* Each of these makes room for the record, and so may move the others of its kind. */
static inline struct claim_record *claim_record(const struct cluster *cluster, uint32_t id)
{
    vec_extend(cluster->devices->claims, (size_t)id + 1);
    return vec_address(cluster->devices->claims, id);
}

static inline struct pod_record *pod_record(const struct cluster *cluster, uint32_t id)
{
    vec_extend(cluster->devices->pods, (size_t)id + 1);
    return vec_address(cluster->devices->pods, id);
}

static inline uint64_t *node_revision(const struct cluster *cluster, uint32_t node)
{
    vec_extend(cluster->devices->node_revisions, (size_t)node + 1);
    return vec_address(cluster->devices->node_revisions, node);
}

/* slices.c */

/* Either version may be NULL. */
void slices_follow(const struct cluster *cluster, const struct object *before, const struct object *after);

/* Whether its pool has a newer generation; and whether its generation lacks some slices. */
bool slice_is_obsolete(const struct cluster *cluster, const struct resource_slice *slice);
bool slice_is_incomplete(const struct cluster *cluster, const struct resource_slice *slice);

/* Whether it is a copy of a node that has devices, and has been given another instance type. */
bool node_has_unknown_devices(const struct cluster *cluster, const struct object *node);

/* The node must exist. */
const struct node_devices *node_devices(const struct cluster *cluster, uint32_t node);

/* Whether the device meets the selectors.  One that podsim cannot evaluate is met.  Unless `error` is NULL,
 * *error says why a selector that bears on the result has no value. */
bool device_is_selected(const struct cluster *cluster, const struct device *device,
                        device_selectors selectors, const char **error);

/* NULL if the node's slices do not list it. */
const struct node_device *find_node_device(const struct node_devices *node,
                                           const struct allocated_device *device);

/* taints.c */

bool device_is_tolerated(const struct cluster *cluster, const struct device_alternative *alternative,
                         const struct node_device *device);

/* allocator.c */

/* What the pod asks of a node in one request. */
struct device_need {
    const struct device_request *request; /* NULL for an extended resource */
    const struct resource_claim_spec *spec;
    uint32_t claim;                     /* see struct allocated_device */
    struct device_alternative extended; /* the only alternative, if there is no request */
};

typedef SPAN(struct device_need) device_needs;

static inline size_t need_alternatives(const struct device_need *need)
{
    return need->request ? need->request->alternatives.len : 1;
}

static inline const struct device_alternative *need_alternative(const struct device_need *need, size_t index)
{
    return need->request ? &need->request->alternatives.at[index] : &need->extended;
}

struct allocator *allocator_create(void);
void allocator_destroy(struct allocator *allocator);

/* The requests of the claims that are not allocated.  The result is valid until the allocator's next use. */
device_needs allocator_needs(const struct cluster *cluster, const struct pod_claims *claims, uint32_t node);

/* Find devices for those requests, and append them to `found` unless it is NULL. */
struct claims_fit allocator_search(const struct cluster *cluster, const struct pod_claims *claims,
                                   uint32_t node, device_list *found);

/* How many of the node's devices an alternative selects, how many of those it tolerates, and how many of
 * those are free. */
struct device_supply {
    uint32_t selected, tolerated, free;
};

struct device_supply allocator_supply(const struct cluster *cluster,
                                      const struct device_alternative *alternative, uint32_t node);

/* claims.c */

bool claim_reaches(const struct cluster *cluster, uint32_t claim, uint32_t node);

#endif
