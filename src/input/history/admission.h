/* admission.h - makes a pod's shape, with what the API server's admission would add
 *
 * The shape gets the pod's priority, the defaults from LimitRanges and RuntimeClasses, and its owner's
 * selector. */
#ifndef INPUT_HISTORY_ADMISSION_H
#define INPUT_HISTORY_ADMISSION_H

#include "decode/decode.h"
#include "model/trace.h"

struct admission {
    struct trace *trace;
    struct decoder *decoder;
    struct map classes;       /* PriorityClasses by name; the global default is under the empty name */
    bool has_classes_of_pods; /* `classes` also has those that only recorded pods show */
    struct map latest;        /* each workload's last version, by kind and id */
    VEC(const struct write *) defaults; /* the last versions of LimitRanges and RuntimeClasses */
    struct map defaulted; /* cache of specs with their defaults, by namespace and original spec */
};

/* The versions in the trace's history must be complete, and must not be reallocated afterwards. */
void admission_init(struct admission *admission, struct trace *trace, struct decoder *decoder);
void admission_release(struct admission *admission);

/* The last version of a workload, or NULL. */
const struct version *admission_workload(const struct admission *admission, enum kind kind, sym namespace,
                                         sym name);

/* Return the shape for `parts`.  The caller fills in everything except the priority and the preemption
 * policy. */
const struct shape *admit(struct admission *admission, struct shape_parts parts);

/* The shape of the pod in a whole write. */
const struct shape *admit_pod(struct admission *admission, const struct write *pod);

/* These two are for admission.c only.  The first records a LimitRange or a RuntimeClass.  The second returns
 * a pod spec with the recorded defaults applied. */
void admission_add_defaults(struct admission *admission, const struct version *version);
sym admission_with_defaults(struct admission *admission, sym namespace, sym text);

/* In limit_range_bounds.c.  If a LimitRange forbids the spec, add that to the demand's `forbidden_specs`. */
void admission_check_bounds(struct admission *admission, sym namespace, sym text);

#endif
