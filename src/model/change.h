/* change.h - one change to a cluster, as a watch would deliver it
 *
 * The engine applies each change to the true cluster, and passes it to every scheduler.  Each scheduler
 * applies the change to its own view.  `verify` and `explain` rebuild a cluster from the same changes. */
#ifndef MODEL_CHANGE_H
#define MODEL_CHANGE_H

#include "model/object.h"
#include "model/shape.h"
#include "model/storage/specs.h"

/* Each comment lists the fields of `struct change` that the type uses. */
enum change_type {
    CHANGE_PUT,       /* object */
    CHANGE_DROP,      /* object */
    CHANGE_ALLOWANCE, /* id of a PDB; value: the disruptions that it now allows */
    /* id of a PVC; value: the id of its volume, or NONE and then node: the node for which a volume is
     * provisioned.  With neither, the claim keeps the volume that its next pod's node gives it. */
    CHANGE_PVC_BOUND,
    /* id of a pod, which need not exist yet; devices: those that it has whenever it is on their node */
    CHANGE_DEVICES,
    CHANGE_RESERVED,      /* node, shape; value: 1 to reserve room for such a pod, -1 to release it */
    CHANGE_POD_CREATED,   /* id, shape, identity; node: the only node that the pod may use, or NONE */
    CHANGE_POD_FOUND,     /* id, shape, identity, node: the pod is on the node without being scheduled */
    CHANGE_POD_UPDATED,   /* id, shape */
    CHANGE_POD_NOMINATED, /* id, node or NONE */
    CHANGE_POD_BOUND,     /* id, node */
    CHANGE_POD_UNBOUND,   /* id: the pod's binding failed */
    CHANGE_POD_STARTED,   /* id; value: the start time, rounded to a whole second of the wall clock */
    CHANGE_POD_STOPPING,  /* id; value: whether a scheduler preempted the pod */
    CHANGE_POD_GONE,      /* id: the pod has finished or been removed */
};

struct change {
    enum change_type type;
    uint32_t id, node;
    uint8_t gpu; /* FOUND and BOUND: the GPU that the pod shares, or 0 to let the cluster choose */
    union {
        const struct object *object;
        const struct shape *shape;
        const struct pod_devices *devices;
    };
    union {
        int64_t value;
        uint64_t identity;
    };
};

/* Classify changes with these functions, never by the order of the enum.  The compiler then reports a new
 * type that is missing from this switch. */
static inline bool change_is_pod(const struct change *change)
{
    switch (change->type) {
    case CHANGE_PUT:
    case CHANGE_DROP:
    case CHANGE_ALLOWANCE:
    case CHANGE_PVC_BOUND:
    case CHANGE_DEVICES:
    case CHANGE_RESERVED:
        return false;
    case CHANGE_POD_CREATED:
    case CHANGE_POD_FOUND:
    case CHANGE_POD_UPDATED:
    case CHANGE_POD_NOMINATED:
    case CHANGE_POD_BOUND:
    case CHANGE_POD_UNBOUND:
    case CHANGE_POD_STARTED:
    case CHANGE_POD_STOPPING:
    case CHANGE_POD_GONE:
        break;
    }
    return true;
}

static inline bool change_adds_pod(const struct change *change)
{
    return change->type == CHANGE_POD_CREATED || change->type == CHANGE_POD_FOUND;
}

static inline bool change_alters_pod(const struct change *change)
{
    return change_is_pod(change) && !change_adds_pod(change);
}

static inline bool change_is_object(const struct change *change)
{
    return change->type == CHANGE_PUT || change->type == CHANGE_DROP;
}

/* Whether the change may alter the volumes that pods can get. */
static inline bool change_is_storage(const struct change *change)
{
    return change->type == CHANGE_PVC_BOUND ||
           (change_is_object(change) && kind_is_storage(change->object->kind));
}

/* The node that is added, changed or removed; NULL for any other change. */
static inline const struct object *change_node(const struct change *change)
{
    return change_is_object(change) && change->object->kind == KIND_NODE ? change->object : NULL;
}

#endif
