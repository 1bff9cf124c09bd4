/* amounts.h - the figures behind one cause of a pod's wait */
#ifndef ANALYSIS_EXPLAIN_AMOUNTS_H
#define ANALYSIS_EXPLAIN_AMOUNTS_H

#include "analysis/explain/stored_cluster.h"

struct amounts_request {
    uint32_t pod;
    const char *detail;    /* the resource or plugin that the pod waited for; may be "" */
    const char *cause;     /* the name of that wait's cause; may be NULL */
    const struct run *run; /* for the names of other pods */
};

/* The amount that is free for this pod.  Nominated pods of equal or higher priority count as using their
 * requests already. */
int64_t spare_for_pod(const struct cluster *cluster, uint32_t pod, uint32_t resource, uint32_t node);

/* Describe the request's `detail`.  The framework must just have examined the request's pod, with this
 * result. */
void describe_amounts(struct framework *framework, const struct cluster *cluster,
                      const struct refusal *refusal, const struct amounts_request *request, struct text *out);

#endif
