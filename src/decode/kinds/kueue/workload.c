/* workload.c - Kueue's Workload: podsim keeps its spec, for a job's queue, priority and time limit, and its
 * admission, for `verify` */
#include "decode/kinds/kueue/workload.h"

#include "base/text.h"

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
static const struct field level_values_fields[] = {
    TEXT("universal"), OBJECT("individual", FIELDS(TEXT("prefix"), TEXT("suffix"), TEXTS("roots"), DROP("*"))), DROP("*"),
};
static const struct field slice_fields[] = {
    INTEGER("domainCount"), OBJECTS("valuesPerLevel", level_values_fields),
    OBJECT("podCounts", FIELDS(INTEGER("universal"), TEXTS("individual"), DROP("*"))), DROP("*"),
};
static const struct field topology_fields[] = {
    TEXTS("levels"), OBJECTS("slices", slice_fields),
    OBJECTS("domains", FIELDS(TEXTS("values"), INTEGER("count"), DROP("*"))), DROP("*"),
};
static const struct field assignment_fields[] = {
    TEXT("name"), INTEGER("count"), MAP("flavors"), OBJECT("topologyAssignment", topology_fields), DROP("*"),
};
static const struct field status_fields[] = {
    OBJECT("admission", FIELDS(TEXT("clusterQueue"), OBJECTS("podSetAssignments", assignment_fields), DROP("*"))),
    OBJECTS("conditions", FIELDS(TEXT("type"), TEXT("status"), DROP("*"))),
    OBJECTS("reclaimablePods", FIELDS(TEXT("name"), INTEGER("count"), DROP("*"))), DROP("*"),
};
static const struct field fields[] = { OBJECT("spec", spec_fields), OBJECT("status", status_fields), DROP("*") };
/* clang-format on */

sym decode_preemptor(struct decoder *decoder, struct value workload)
{
    static const char before[] = "(UID: ";
    EACH_CHILD (condition, value_at(workload, "status.conditions")) {
        const char *uid = strstr(text_at(condition.value, "message"), before);
        if (uid && same(text_at(condition.value, "type"), "Preempted")) {
            uid += strlen(before);
            return symbols_format(&decoder->catalog->symbols, "%.*s", (int)strspn(uid, "0123456789abcdef-"),
                                  uid);
        }
    }
    return 0;
}

const struct kind_type kueue_workload_kind = {
    .name = "Workload",
    .group = "kueue.x-k8s.io",
    .resource = "workloads",
    .flags = KIND_NAMESPACED,
    .fields = fields,
    .plain_fields = "type status",
};
