/* workload_priority_class.c - Kueue's WorkloadPriorityClass
 *
 * podsim keeps its value, which is the priority of the gangs that name the class. */
#include "decode/kinds/scheduling/priority_class.h"

const struct kind_type kueue_workload_priority_class_kind = {
    .name = "WorkloadPriorityClass",
    .group = "kueue.x-k8s.io",
    .resource = "workloadpriorityclasses",
    .fields = priority_class_fields,
};
