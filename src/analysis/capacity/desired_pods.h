/* desired_pods.h - the pods that manifests ask for, once their workloads have settled */
#ifndef ANALYSIS_CAPACITY_DESIRED_PODS_H
#define ANALYSIS_CAPACITY_DESIRED_PODS_H

#include "model/trace.h"

/* Pods that are alike, of one workload or of none. */
struct desired_pods {
    uint32_t workload; /* or NONE */
    sym namespace, name;
    const struct shape *shape;
    int32_t count;
    bool on_every_node; /* a DaemonSet's: one on each node that suits it */
    bool suspended;
    sym node; /* the only one that they may go to, or empty */
};

typedef VEC(struct desired_pods) desired_pods_list;

/* Of every modelled workload as it stands at that time, in order of appearance.  The caller releases it. */
desired_pods_list desired_pods_of_workloads(const struct trace *trace, usec time);

/* Add the pods that the trace gives one by one. */
void desired_pods_add_bare(const struct trace *trace, desired_pods_list *list);

/* Restate a list from one trace in the catalog of another, whose PriorityClasses and volumes then apply to
 * it. Workloads keep their indices.  Return 0, or -1 with err set. */
int desired_pods_move(desired_pods_list *list, const struct trace *from, struct trace *into,
                      struct error *err);

#endif
