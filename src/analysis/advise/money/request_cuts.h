/* request_cuts.h - the requests that are far above the highest usage that the input shows, and what they
 * could be
 *
 * Usage is known for whole pods.  So only a pod's largest container is cut, and it keeps enough for the whole
 * pod. */
#ifndef ANALYSIS_ADVISE_MONEY_REQUEST_CUTS_H
#define ANALYSIS_ADVISE_MONEY_REQUEST_CUTS_H

#include "analysis/advise/money/pools.h"

enum { MEBIBYTE = 1 << 20 };

struct cut {
    const struct workload *workload;
    const char *name, *container;
    const struct shape *shape;
    int64_t pods;                                       /* at the end */
    double peak[USAGE_RESOURCES];                       /* of one pod; negative if unknown */
    int64_t from[USAGE_RESOURCES], to[USAGE_RESOURCES]; /* the container's request; `to` is 0 if it stays */
    double worth;       /* what it frees, as a multiple of the least that is worth a cut */
    bool is_autoscaled; /* a pod autoscaler has a target on a resource that is cut */
    bool can_patch;     /* the input has the workload itself */
};

typedef VEC(struct cut) cut_list;

/* The largest first.  The caller releases the list. */
cut_list request_cuts_find(const struct cost_plan *plan);

#endif
