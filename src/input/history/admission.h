/* admission.h - a pod's shape, with what the API server would add: its priority, defaults and owner's
 * selector */
#ifndef INPUT_HISTORY_ADMISSION_H
#define INPUT_HISTORY_ADMISSION_H

#include "decode/decode.h"
#include "model/trace.h"

struct admission {
    struct trace *trace;
    struct decoder *decoder;
    struct map classes;                 /* by name; the global default is under the empty name */
    struct map latest;                  /* workloads' last versions, by kind and id */
    VEC(const struct write *) defaults; /* the last versions of LimitRanges and RuntimeClasses */
    struct map defaulted;               /* specs, by namespace and spec */
};

/* The trace's object versions must be folded already, and must not move afterwards. */
void admission_init(struct admission *admission, struct trace *trace, struct decoder *decoder);
void admission_release(struct admission *admission);

/* The last version of a workload, or NULL. */
const struct version *admission_workload(const struct admission *admission, enum kind kind, sym namespace,
                                         sym name);

/* `parts` lacks only the priority and the preemption policy. */
const struct shape *admit(struct admission *admission, struct shape_parts parts);

/* The shape of the pod in a whole write. */
const struct shape *admit_pod(struct admission *admission, const struct write *pod);

/* For admission.c: take in a LimitRange or a RuntimeClass, and apply them all to a spec. */
void admission_add_defaults(struct admission *admission, const struct version *version);
sym admission_with_defaults(struct admission *admission, sym namespace, sym text);

#endif
