/* native_gangs.c - the PodGroup and the Workload of scheduling.k8s.io
 *
 * From v1.36 a PodGroup states a gang, and a Workload holds only templates, which the scheduler does not
 * read. In v1.35 there is no PodGroup, and a Workload's podGroups state the gangs. */
#include "decode/kinds/scheduling/native_gangs.h"

/* clang-format off */
static const struct field policy_fields[] = {
    OBJECT("gang", FIELDS(INTEGER("minCount"), DROP(""))), DROP("basic"),
};

static const struct field constraint_fields[] = { OBJECTS("topology", FIELDS(TEXT("key"), DROP(""))), DROP("") };

/* disruptionMode is a text in v1.36, and an object from v1.37. */
static const struct field disruption_fields[] = { OBJECT("all", no_fields), DROP("single") };

#define GROUP_FIELDS \
    OBJECT("schedulingPolicy", policy_fields), OBJECT("schedulingConstraints", constraint_fields), \
    TEXT_OR_OBJECT("disruptionMode", disruption_fields), OBJECTS("resourceClaims", FIELDS(TEXT("name"), DROP("*")))

const struct field job_scheduling_fields[] = { GROUP_FIELDS, DROP("") };

static const struct field group_fields[] = {
    OBJECT("spec", FIELDS(
        GROUP_FIELDS, TEXT("priorityClassName"), INTEGER("priority"), TEXT("parentCompositePodGroupName"),
        DROP("workloadRef podGroupTemplateRef preemptionPolicy"))),
    DROP("*"),
};

static const struct field workload_fields[] = {
    OBJECT("spec", FIELDS(
        OBJECTS("podGroups", FIELDS(TEXT("name"), OBJECT("policy", policy_fields), DROP(""))),
        DROP("controllerRef podGroupTemplates compositePodGroupTemplates"))),
    DROP("*"),
};
/* clang-format on */

sym decode_pod_group_name(struct decoder *decoder, struct value pod_spec)
{
    struct value reference = value_at(pod_spec, "workloadRef");
    if (!value_exists(reference))
        return decode_symbol(decoder, pod_spec, "schedulingGroup.podGroupName");
    const char *key = text_at(reference, "podGroupReplicaKey");
    return symbols_format(&decoder->catalog->symbols, "%s-%s%s%s", text_at(reference, "name"),
                          text_at(reference, "podGroup"), *key ? "-" : "", key);
}

static void check_policy(struct decoder *decoder, struct value policy)
{
    if (value_exists(value_at(policy, "gang")) &&
        !decode_integer(decoder, policy, "gang.minCount", 0, 1, MOST_REPLICAS))
        decode_fail(decoder, "gang",
                    "the gang has no minCount; give the number of pods that must start together");
}

static void check_group(struct decoder *decoder, struct value object)
{
    check_policy(decoder, value_at(object, "spec.schedulingPolicy"));
}

static void check_workload(struct decoder *decoder, struct value object)
{
    EACH_CHILD (group, value_at(object, "spec.podGroups"))
        check_policy(decoder, value_at(group.value, "policy"));
}

const struct kind_type native_pod_group_kind = {
    .name = "PodGroup",
    .group = "scheduling.k8s.io",
    .resource = "podgroups",
    .flags = KIND_NAMESPACED | KIND_HAS_ONLY_SPEC_AND_STATUS,
    .fields = group_fields,
    .plain_fields = "disruptionMode",
    .check = check_group,
};

const struct kind_type native_workload_kind = {
    .name = "Workload",
    .group = "scheduling.k8s.io",
    .resource = "workloads",
    .flags = KIND_NAMESPACED | KIND_HAS_ONLY_SPEC_AND_STATUS,
    .fields = workload_fields,
    .check = check_workload,
};
