/* desired_pods.h - the pods that manifests ask for, after any rollout has finished */
#ifndef ANALYSIS_CAPACITY_DESIRED_PODS_H
#define ANALYSIS_CAPACITY_DESIRED_PODS_H

#include "model/trace.h"

/* Identical pods that belong to one workload, or to none. */
struct desired_pods {
    uint32_t workload; /* or NONE */
    sym namespace, name;
    const struct shape *shape;
    const struct shape *copy_shape; /* in a further copy of the manifests; set by desired_pods_convert */
    const struct forbidden_spec *forbidden; /* why a LimitRange refuses the pods, or NULL */
    int32_t count;
    bool on_every_node; /* a DaemonSet: one pod on each eligible node */
    bool suspended;     /* the pods are not wanted yet: the job is suspended, or its CronJob is not due */
    sym node;           /* the only node that the pods may use, or empty */
};

typedef VEC(struct desired_pods) desired_pods_list;

/* The pods of every modelled workload at that time, in order of appearance.  The caller releases the list. */
desired_pods_list desired_pods_of_workloads(const struct trace *trace, usec time);

/* Add the pods that have no modelled controller. */
void desired_pods_add_bare(const struct trace *trace, desired_pods_list *list);

/* Convert a list from the catalog of `from` to the catalog of `into`, whose PriorityClasses and volumes then
 * apply to the pods.  Workload indices still refer to `from`.  Return 0, or -1 with err set. */
int desired_pods_convert(desired_pods_list *list, const struct trace *from, struct trace *into,
                         struct error *err);

#endif
