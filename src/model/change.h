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

#endif
