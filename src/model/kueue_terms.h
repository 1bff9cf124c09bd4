/* kueue_terms.h - what a job asks of Kueue through its labels, annotations and Workload */
#ifndef MODEL_KUEUE_TERMS_H
#define MODEL_KUEUE_TERMS_H

#include "base/duration.h"
#include "base/symbols.h"

enum topology_mode { TOPOLOGY_NONE, TOPOLOGY_REQUIRED, TOPOLOGY_PREFERRED, TOPOLOGY_UNCONSTRAINED };

struct topology_request {
    enum topology_mode mode;
    sym level; /* a node label, if the mode is required or preferred */
};

/* A zeroed value asks for nothing. */
struct kueue_terms {
    int32_t min_count;      /* partial admission: the fewest pods with which the Job may start */
    bool is_elastic;        /* only the pods that a scale-up adds need a new admission */
    bool is_deactivated;    /* its Workload's spec.active is false */
    usec max_execution;     /* how long it may be admitted in all */
    const char *unmodelled; /* the name of an annotation that podsim does not model, or NULL */
};

#endif
