/* resource_quota.c - ResourceQuota: podsim keeps its spec and its usage, and enforces the limits that apply
 * to pods */
#include "decode/decode.h"
#include "model/quota.h"

/* clang-format off */
static const struct field scope_fields[] = { TEXT("scopeName"), TEXT("operator"), TEXTS("values"), DROP("") };

static const struct field spec_fields[] = {
    MAP("hard"), TEXTS("scopes"), OBJECT("scopeSelector", FIELDS(OBJECTS("matchExpressions", scope_fields), DROP(""))),
    DROP(""),
};
/* clang-format on */

static const struct field fields[] = { OBJECT("spec", spec_fields),
                                       OBJECT("status", FIELDS(MAP("used"), DROP("*"))), DROP("*") };

#define SCOPES                                                                                               \
    "Terminating NotTerminating BestEffort NotBestEffort PriorityClass CrossNamespacePodAffinity "           \
    "VolumeAttributesClass"
#define STANDARD_RESOURCES "cpu memory ephemeral-storage"

/* The resource of pods that a key of spec.hard limits, or NULL if it limits something else. */
static const char *limited_resource(const char *key)
{
    const char *after_prefix = key + strcspn(key, ".") + (strchr(key, '.') != NULL);
    if (is_one_of(key, "pods count/pods"))
        return "pods";
    if (is_one_of(key, STANDARD_RESOURCES) || starts_with(key, "hugepages-"))
        return key;
    if (starts_with(key, "limits."))
        return is_one_of(after_prefix, STANDARD_RESOURCES) ? after_prefix : NULL;
    return starts_with(key, "requests.") && !same(after_prefix, "storage") ? after_prefix : NULL;
}

static void decode_hard(struct decoder *decoder, struct quota_spec *quota, struct value hard,
                        struct value used)
{
    struct catalog *catalog = decoder->catalog;
    VEC(struct quota_limit) limits = { 0 };
    EACH_CHILD (entry, hard) {
        const char *resource = limited_resource(entry.key);
        quota->limits_claims |=
            strstr(entry.key, "persistentvolumeclaims") || strstr(entry.key, "requests.storage");
        quota->limits_workloads |= is_one_of(
            entry.key,
            "count/jobs.batch count/replicasets.apps count/deployments.apps count/statefulsets.apps");
        if (!resource)
            continue;
        uint32_t unit = same(resource, "cpu") ? RESOURCE_CPU : RESOURCE_MEMORY;
        const char *in_use = value_text(value_get(used, entry.key));
        int64_t milli = decode_quantity(decoder, entry.key, value_text(entry.value));
        vec_push(limits,
                 (struct quota_limit){
                     catalog_intern(catalog, entry.key), catalog_intern(catalog, resource),
                     starts_with(entry.key, "limits."), quantity_scale(unit, milli),
                     *in_use ? quantity_scale(unit, decode_quantity(decoder, entry.key, in_use)) : 0 });
    }
    arena_keep(&catalog->arena, quota->limits, limits);
}

static struct quota_scope decode_scope(struct decoder *decoder, struct value expression)
{
    struct catalog *catalog = decoder->catalog;
    struct requirement *requirement = ARENA_NEW(&catalog->arena, struct requirement, 1);
    VEC(sym) values = { 0 };
    EACH_CHILD (value, value_at(expression, "values"))
        vec_push(values, catalog_intern(catalog, value_text(value.value)));
    arena_keep(&catalog->arena, requirement->values, values);
    requirement->op = decode_choice(decoder, expression, "operator", "In NotIn Exists DoesNotExist", -1);
    return (struct quota_scope){ decode_choice(decoder, expression, "scopeName", SCOPES, -1),
                                 { .at = requirement, .len = 1 } };
}

static const void *decode(struct decoder *decoder, struct value value)
{
    static const struct requirement exists = { .op = OP_EXISTS };
    struct quota_spec *quota = ARENA_NEW(&decoder->catalog->arena, struct quota_spec, 1);
    VEC(struct quota_scope) scopes = { 0 };
    decode_hard(decoder, quota, value_at(value, "spec.hard"), value_at(value, "status.used"));
    EACH_CHILD (scope, value_at(value, "spec.scopes")) {
        int name = word_index(SCOPES, value_text(scope.value));
        if (name < 0)
            decode_fail(decoder, value_text(scope.value), "\"%s\" is not a scope; write one of: " SCOPES,
                        value_text(scope.value));
        vec_push(scopes, (struct quota_scope){ MAX(name, 0), { .at = &exists, .len = 1 } });
    }
    EACH_CHILD (expression, value_at(value, "spec.scopeSelector.matchExpressions"))
        vec_push(scopes, decode_scope(decoder, expression.value));
    arena_keep(&decoder->catalog->arena, quota->scopes, scopes);
    quota->digest = value_digest(value_at(value, "spec"), NULL);
    return quota;
}

const struct kind_type resource_quota_kind = {
    .name = "ResourceQuota",
    .group = "",
    .resource = "resourcequotas",
    .flags = KIND_NAMESPACED | KIND_IN_VIEW | KIND_HAS_ONLY_SPEC_AND_STATUS,
    .fields = fields,
    .plain_fields = "scopes scopeName",
    .decode = decode,
};
