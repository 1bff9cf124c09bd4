/* operator_owners.h - finds the operator's object at the top of a pod's or a workload's owners
 *
 * A TrainJob owns a JobSet, which owns Jobs, which own pods.  Only the TrainJob is demand.  The input may
 * lack the objects in between, and then their names show the way: each starts with its owner's. */
#ifndef INPUT_DEMAND_OPERATOR_OWNERS_H
#define INPUT_DEMAND_OPERATOR_OWNERS_H

#include "model/trace.h"

struct operator_owners {
    struct catalog *catalog;
    struct map operators; /* the first version of each operator's object, by kind, namespace and name */
    struct map owners;    /* the first write of each workload, and of each pod that may own something */
    struct map by_child;  /* the entries of `operators` again, under each kind that they create */
};

void operator_owners_init(struct operator_owners *index, struct trace *trace);
void operator_owners_release(struct operator_owners *index);

/* The first version of the topmost operator's object above the write's object, or NULL. */
const struct version *operator_above(const struct operator_owners *index, const struct write *write);

/* The pod that owns this pod, if an operator owns that one, as with Spark's driver; otherwise `pod`.  The
 * operator's object need not be in the input. */
const struct write *pod_under_operator(const struct operator_owners *index, const struct write *pod);

/* What an operator's object asks for; NULL for any other object. */
const struct operator_spec *operated_by(const struct version *version);

/* The name that an operator's object has in its cluster. */
sym operator_object_name(struct catalog *catalog, const struct write *write);

/* The group that a pod's labels put it in, or NONE. */
uint32_t operator_group_of(struct catalog *catalog, const struct operator_spec *operated, sym labels);

#endif
