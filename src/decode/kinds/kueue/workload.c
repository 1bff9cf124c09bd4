/* workload.c - Kueue's Workload: podsim keeps its spec, for a job's queue, priority and time limit */
#include "decode/decode.h"

/* clang-format off */
static const struct field pod_set_fields[] = {
    TEXT("name"), INTEGER("count"), INTEGER("minCount"), OBJECT("template", pod_template_fields),
    OBJECT("topologyRequest", FIELDS(TEXT("required"), TEXT("preferred"), FLAG("unconstrained"), DROP("*"))), DROP("*"),
};

static const struct field spec_fields[] = {
    TEXT("queueName"), INTEGER("priority"), TEXT("priorityClassName"), FLAG("active"),
    OBJECT("priorityClassRef", FIELDS(TEXT("group"), TEXT("kind"), TEXT("name"), DROP("*"))),
    INTEGER("maximumExecutionTimeSeconds"), OBJECTS("podSets", pod_set_fields), DROP("*"),
};
/* clang-format on */

static const struct field fields[] = { OBJECT("spec", spec_fields), DROP("*") };

const struct kind_type kueue_workload_kind = {
    .name = "Workload",
    .group = "kueue.x-k8s.io",
    .resource = "workloads",
    .flags = KIND_NAMESPACED,
    .fields = fields,
};
