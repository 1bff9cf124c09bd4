/* change.h - one change to a cluster, as a watch would deliver it
 *
 * The engine applies each change to the true cluster and passes it to every scheduler, which applies it to a
 * view of its own.  Verification and explanation rebuild a cluster from the same changes. */
#ifndef MODEL_CHANGE_H
#define MODEL_CHANGE_H

#include "model/object.h"
#include "model/shape.h"

enum change_type {
    CHANGE_PUT,           /* object */
    CHANGE_DROP,          /* object */
    CHANGE_ALLOWANCE,     /* id of a budget, value: the disruptions that it now allows */
    CHANGE_PVC_ZONE,      /* id of a claim, value: the symbol of the zone that its volume now has */
    CHANGE_RESERVED,      /* node, shape, value: 1 if room for such a pod is now kept there, -1 if given up */
    CHANGE_POD_CREATED,   /* id, shape, identity, node: the only one that it may go to, or NONE */
    CHANGE_POD_FOUND,     /* id, shape, identity, node: created on a node, so never scheduled */
    CHANGE_POD_UPDATED,   /* id, shape */
    CHANGE_POD_NOMINATED, /* id, node or NONE */
    CHANGE_POD_BOUND,     /* id, node */
    CHANGE_POD_UNBOUND,   /* id: its binding failed */
    CHANGE_POD_STARTED,   /* id, value: when, in whole seconds of the wall clock */
    CHANGE_POD_STOPPING,  /* id, value: whether a scheduler preempted it */
    CHANGE_POD_GONE,      /* id: finished or removed */
};

struct change {
    enum change_type type;
    uint32_t id, node;
    uint8_t gpu; /* FOUND and BOUND: the one that the pod shares, or 0 to leave that to the cluster */
    union {
        const struct object *object;
        const struct shape *shape;
    };
    union {
        int64_t value;
        uint64_t identity;
    };
};

/* Classify changes with these, never by the order of the enum.  A new type then fails to compile until it is
 * added here. */
static inline bool change_is_pod(const struct change *change)
{
    switch (change->type) {
    case CHANGE_PUT:
    case CHANGE_DROP:
    case CHANGE_ALLOWANCE:
    case CHANGE_PVC_ZONE:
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

/* The node that is added, changed or removed; NULL for any other change. */
static inline const struct object *change_node(const struct change *change)
{
    return change_is_object(change) && change->object->kind == KIND_NODE ? change->object : NULL;
}

#endif
