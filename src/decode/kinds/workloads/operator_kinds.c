/* operator_kinds.c - the two forms in which a trace keeps the objects of operators' kinds
 *
 * No cluster has these kinds.  input/objects/operators turns each described object into one of them, under
 * the name KIND/NAME, so a trace needs no description to be read again. */
#include "base/text.h"
#include "decode/kinds/workloads/embedded_template.h"
#include "decode/kinds/workloads/replicated.h"
#include "format/bounds.h"

/* clang-format off */
static const struct field deployment_fields[] = {
    OBJECT("spec", FIELDS(
        TEXT("kind"), TEXTS("children"), TEXT("revisionLabel"), TEXT("helperLabel"), INTEGER("replicas"),
        OBJECT("selector", selector_fields), INTEGER("minReadySeconds"), FLAG("paused"),
        OBJECT("strategy", FIELDS(
            TEXT("type"), OBJECT("rollingUpdate", FIELDS(TEXT("maxSurge"), TEXT("maxUnavailable"), DROP(""))), DROP(""))),
        DROP("template scalesDown"))),
    DROP("*"),
};

static const struct field role_fields[] = {
    TEXT("name"), INTEGER("replicas"), INTEGER("parallelism"), INTEGER("completions"), TEXT("podName"),
    FLAG("generateName"), INTEGER("firstIndex"), MAP("labels"), OBJECT("template", embedded_template_fields),
    OBJECTS("dependsOn", FIELDS(TEXT("name"), TEXT("status"), DROP(""))), FLAG("endsJob"), FLAG("serves"),
    INTEGER("backoffLimit"), INTEGER("activeDeadlineSeconds"), DROP(""),
};

static const struct field workload_fields[] = {
    OBJECT("spec", FIELDS(
        TEXT("kind"), TEXTS("children"), FLAG("job"), FLAG("suspend"), FLAG("elastic"), TEXT("managedBy"),
        INTEGER("groups"), OBJECTS("roles", role_fields), FLAG("inOrder"), FLAG("gang"), INTEGER("minAvailable"),
        FLAG("endsWithAny"), FLAG("keepsPods"), INTEGER("cleanupDelaySeconds"), INTEGER("activeDeadlineSeconds"),
        INTEGER("maxRestarts"), FLAG("hasScale"), TEXT("unmodelled"), TEXT("unmodelledAtFailure"), DROP("queue"))),
    DROP("*"),
};
/* clang-format on */

static struct operator_spec *decode_identity(struct decoder *decoder, struct value spec)
{
    struct catalog *catalog = decoder->catalog;
    struct operator_spec *operated = ARENA_NEW(&catalog->arena, struct operator_spec, 1);
    VEC(sym) children = { 0 };
    operated->kind = decode_symbol(decoder, spec, "kind");
    operated->revision_label = decode_symbol(decoder, spec, "revisionLabel");
    operated->helper_label = decode_symbol(decoder, spec, "helperLabel");
    operated->groups = 1;
    EACH_CHILD (child, value_at(spec, "children"))
        vec_push(children, catalog_intern(catalog, value_text(child.value)));
    arena_keep(&catalog->arena, operated->children, children);
    return operated;
}

static const void *decode_as_deployment(struct decoder *decoder, struct value object)
{
    const struct operator_spec *operated = decode_identity(decoder, value_at(object, "spec"));
    struct workload_spec *workload =
        arena_copy(&decoder->catalog->arena, decode_deployment(decoder, object), sizeof *workload);
    workload->operated = operated;
    return workload;
}

static void decode_dependencies(struct decoder *decoder, struct operator_role *roles, uint32_t index,
                                struct value value, bool in_order)
{
    VEC(struct role_dependency) after = { 0 };
    if (in_order && index > 0)
        vec_push(after, (struct role_dependency){ index - 1, false });
    EACH_CHILD (item, value_at(value, "dependsOn")) {
        sym name = decode_symbol(decoder, item.value, "name");
        struct role_dependency dependency = { 0, decode_choice(decoder, item.value, "status",
                                                               "Ready Complete", 0) };
        while (dependency.role < index && roles[dependency.role].name != name)
            dependency.role++;
        if (dependency.role == index) {
            decode_fail(decoder, "dependsOn", "%s depends on \"%s\", which does not come before it; move it",
                        text_at(value, "name"), text_at(item.value, "name"));
            break;
        }
        roles[dependency.role].prepares |= dependency.needs_completion;
        vec_push(after, dependency);
    }
    arena_keep(&decoder->catalog->arena, roles[index].after, after);
}

static struct operator_role decode_role(struct decoder *decoder, struct value value)
{
    struct embedded_template template = decode_embedded_template(decoder, value_at(value, "template"));
    struct operator_role role = { .labels = template.labels,
                                  .annotations = template.annotations,
                                  .spec = template.spec,
                                  .duration = template.duration,
                                  .generates_names = value_flag(value_at(value, "generateName")),
                                  .ends_job = value_flag(value_at(value, "endsJob")),
                                  .serves = value_flag(value_at(value, "serves")) };
    role.name = decode_symbol(decoder, value, "name");
    role.pod_name = decode_symbol(decoder, value, "podName");
    role.added_labels = decode_label_text(decoder, value_at(value, "labels"));
    role.replicas = decode_integer(decoder, value, "replicas", 1, 0, MOST_COPIES);
    role.parallelism = decode_integer(decoder, value, "parallelism", 1, 0, MOST_COPIES);
    role.completions = decode_integer(decoder, value, "completions", role.parallelism, 0, MOST_COPIES);
    role.parallelism = MIN(role.parallelism, role.completions);
    role.pods = (int32_t)MIN((int64_t)role.replicas * role.parallelism, MOST_COPIES);
    role.first_index = decode_integer(decoder, value, "firstIndex", 0, 0, MOST_COPIES);
    role.backoff_limit = decode_integer(decoder, value, "backoffLimit", -1, -1, INT32_MAX);
    role.deadline = decode_seconds(decoder, value, "activeDeadlineSeconds", NEVER);
    if (role.pods && value_length(value_at(value, "template.spec.containers")) == 0)
        decode_fail(decoder, "template", "the pods of \"%s\" have no containers; give them a pod template",
                    text_at(value, "name"));
    return role;
}

/* If no role with pods is said to end the job, all those that do not serve end it. */
static void settle_ending(struct operator_role *roles, size_t count)
{
    bool is_stated = false;
    for (size_t i = 0; i < count; i++) {
        roles[i].serves &= !roles[i].prepares;
        roles[i].ends_job &= roles[i].pods > 0;
        is_stated |= roles[i].ends_job;
    }
    for (size_t i = 0; i < count && !is_stated; i++)
        roles[i].ends_job = !roles[i].serves && roles[i].pods > 0;
}

/* Return how many pods exist at one time. */
static int32_t count_pods(struct decoder *decoder, const struct operator_spec *operated)
{
    int64_t at_once = 0;
    int64_t total = 0;
    EACH (role, operated->roles) {
        at_once += role->pods;
        total += (int64_t)role->replicas * role->completions;
    }
    if ((double)MAX(total, 1) * operated->groups > MOST_COPIES)
        decode_fail(decoder, "replicas", "it asks for over %d pods; write fewer replicas", MOST_COPIES);
    return (int32_t)MIN(at_once, MOST_COPIES);
}

static struct operator_role *decode_roles(struct decoder *decoder, struct operator_spec *operated,
                                          struct value spec)
{
    size_t count = value_length(value_at(spec, "roles"));
    if (count > MOST_ROLES) {
        decode_fail(decoder, "", "it has over %d pod templates; split it", MOST_ROLES);
        return NULL;
    }
    struct operator_role *roles = ARENA_NEW(&decoder->catalog->arena, struct operator_role, count);
    uint32_t index = 0;
    EACH_CHILD (role, value_at(spec, "roles")) {
        roles[index] = decode_role(decoder, role.value);
        decode_dependencies(decoder, roles, index++, role.value, value_flag(value_at(spec, "inOrder")));
    }
    settle_ending(roles, count);
    operated->roles.at = roles;
    operated->roles.len = count;
    return roles;
}

static const void *decode_as_roles(struct decoder *decoder, struct value object)
{
    struct value spec = value_at(object, "spec");
    struct workload_spec *workload = ARENA_NEW(&decoder->catalog->arena, struct workload_spec, 1);
    struct operator_spec *operated = decode_identity(decoder, spec);
    struct operator_role *roles = decode_roles(decoder, operated, spec);
    operated->is_job = value_flag(value_at(spec, "job"));
    operated->has_scale = value_flag(value_at(spec, "hasScale"));
    operated->elastic = value_flag(value_at(spec, "elastic"));
    operated->is_grouped = value_exists(value_at(spec, "groups"));
    operated->groups = decode_integer(decoder, spec, "groups", 1, 0, MOST_COPIES);
    operated->ends_with_any = value_flag(value_at(spec, "endsWithAny"));
    operated->cleanup_delay = value_flag(value_at(spec, "keepsPods"))
                                  ? NEVER
                                  : decode_seconds(decoder, spec, "cleanupDelaySeconds", 0);
    operated->max_restarts = decode_integer(decoder, spec, "maxRestarts", 0, 0, INT32_MAX);
    operated->unmodelled = decode_symbol(decoder, spec, "unmodelled");
    operated->unmodelled_at_failure = decode_symbol(decoder, spec, "unmodelledAtFailure");
    workload->operated = operated;
    workload->replicas = count_pods(decoder, operated);
    workload->paused = value_flag(value_at(spec, "suspend"));
    workload->deadline = decode_seconds(decoder, spec, "activeDeadlineSeconds", NEVER);
    workload->managed_by = decode_symbol(decoder, spec, "managedBy");
    if (value_flag(value_at(spec, "gang")))
        operated->gang_minimum =
            decode_integer(decoder, spec, "minAvailable", workload->replicas, 0, MOST_REPLICAS);
    for (size_t i = 0; i < operated->roles.len; i++)
        roles[i].spec = embedded_template_finish(decoder, roles[i].spec, roles[i].annotations);
    return workload;
}

const struct kind_type operator_deployment_kind = {
    .name = "OperatorDeployment",
    .group = "podsim",
    .resource = "operatordeployments",
    .flags = KIND_NAMESPACED | KIND_IS_WORKLOAD,
    .fields = deployment_fields,
    .plain_fields = REPLICATED_PLAIN_FIELDS,
    .decode = decode_as_deployment,
};

const struct kind_type operator_workload_kind = {
    .name = "OperatorWorkload",
    .group = "podsim",
    .resource = "operatorworkloads",
    .flags = KIND_NAMESPACED | KIND_MAKES_PODS | KIND_EMBEDS_ANNOTATIONS,
    .fields = workload_fields,
    .plain_fields = "status",
    .decode = decode_as_roles,
};
