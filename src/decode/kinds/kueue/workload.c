/* workload.c - Kueue's Workload: podsim keeps its spec, for a job's queue, priority and time limit, and its
 * admission, for snapshots and `verify` */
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
    INTEGER("accumulatedPastExecutionTimeSeconds"), OBJECTS("reclaimablePods", FIELDS(TEXT("name"), INTEGER("count"), DROP("*"))), DROP("*"),
};
static const struct field fields[] = { OBJECT("spec", spec_fields), OBJECT("status", status_fields), DROP("*") };
/* clang-format on */

static struct value true_condition(struct value workload, const char *type)
{
    EACH_CHILD (condition, value_at(workload, "status.conditions"))
        if (same(text_at(condition.value, "type"), type) && same(text_at(condition.value, "status"), "True"))
            return condition.value;
    return (struct value){ 0 };
}

bool workload_has_condition(struct value workload, const char *type)
{
    return value_exists(true_condition(workload, type));
}

static usec true_since(struct value workload, const char *type)
{
    usec time;
    return timestamp_parse(text_at(true_condition(workload, type), "lastTransitionTime"), &time) ? time
                                                                                                 : NEVER;
}

void decode_workload_conditions(struct decoder *decoder, struct write *write, struct value workload)
{
    static const char before[] = "(UID: ";
    const char *uid = strstr(text_at(true_condition(workload, "Preempted"), "message"), before);
    write->scheduled = true_since(workload, "QuotaReserved");
    write->started = true_since(workload, "Admitted");
    if (workload_has_condition(workload, "Evicted"))
        write->reason = decode_symbol(
            decoder,
            true_condition(workload, workload_has_condition(workload, "Preempted") ? "Preempted" : "Evicted"),
            "reason");
    if (!uid)
        return;
    uid += strlen(before);
    write->nominated =
        symbols_format(&decoder->catalog->symbols, "%.*s", (int)strspn(uid, "0123456789abcdef-"), uid);
}

int32_t decode_workload_count(struct value cluster_queue)
{
    int64_t pending = value_integer(value_at(cluster_queue, "status.pendingWorkloads"), 0);
    int64_t reserving = value_integer(value_at(cluster_queue, "status.reservingWorkloads"), 0);
    return (int32_t)(MAX(0, MIN(pending, MOST_REPLICAS)) + MAX(0, MIN(reserving, MOST_REPLICAS)));
}

const struct kind_type kueue_workload_kind = {
    .name = "Workload",
    .group = "kueue.x-k8s.io",
    .resource = "workloads",
    .flags = KIND_NAMESPACED,
    .fields = fields,
    .plain_fields = "type status",
};
