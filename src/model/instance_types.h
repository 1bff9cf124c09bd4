/* instance_types.h - the kinds of machine that a cloud offers, and their prices */
#ifndef MODEL_INSTANCE_TYPES_H
#define MODEL_INSTANCE_TYPES_H

#include "model/labels.h"
#include "model/quantity.h"

#define CAPACITY_TYPE_LABEL "karpenter.sh/capacity-type"

/* One way to rent an instance type. */
struct offering {
    sym zone;          /* empty only if the cluster has no zones */
    sym capacity_type; /* "on-demand" or "spot" */
    double per_hour;   /* 0 if the list of types is not `priced` */
};

struct instance_type {
    sym name;
    /* What every node of this type has: its type, architecture and system, and its provider's labels such as
     * the family and the CPUs.  The zone, the capacity type and the hostname are not among them. */
    const struct labels *labels;
    amounts capacity, allocatable;
    SPAN(struct offering) offerings; /* those that are available, the cheapest first; never empty */
};

struct instance_types {
    const struct instance_type *at; /* in the order of their source */
    size_t len;
    bool guessed; /* they are the types of the trace's own nodes, as no list was given */
    bool priced;
};

#endif
