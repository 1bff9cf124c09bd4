/* node_pool.c - Karpenter's NodePool, in the versions v1 and v1beta1 */
#include "decode/kinds/karpenter/node_pool.h"

#include "base/bits.h"
#include "base/text.h"
#include "decode/decode.h"

#define REASONS "Empty Drifted Underutilized"

/* clang-format off */
static const struct field template_fields[] = {
    OBJECT("metadata", FIELDS(MAP("labels"),
                              OBJECT("annotations", FIELDS(TEXT("karpenter.sh/do-not-disrupt"), DROP("*"))),
                              DROP("*"))),
    OBJECT("spec", FIELDS(OBJECTS("requirements", FIELDS(TEXT("key"), TEXT("operator"), TEXTS("values"),
                                                         INTEGER("minValues"), DROP(""))),
                          OBJECTS("taints", taint_fields), OBJECTS("startupTaints", taint_fields),
                          TEXT("expireAfter"), TEXT("terminationGracePeriod"),
                          DROP("nodeClassRef kubelet resources"))),
    DROP(""),
};
static const struct field disruption_fields[] = {
    TEXT("consolidationPolicy"), TEXT("consolidateAfter"), TEXT("expireAfter"),
    OBJECTS("budgets", FIELDS(TEXT("nodes"), TEXTS("reasons"), TEXT("schedule"), TEXT("duration"), DROP(""))),
    DROP(""),
};
static const struct field fields[] = {
    OBJECT("spec", FIELDS(OBJECT("template", template_fields), OBJECT("disruption", disruption_fields),
                          MAP("limits"), INTEGER("weight"), INTEGER("replicas"), DROP(""))),
    DROP("*"),
};
/* clang-format on */

static usec decode_duration(struct decoder *decoder, struct value from, const char *key, usec fallback)
{
    const char *text = text_at(from, key);
    struct error err;
    if (same(text, "Never"))
        return NEVER;
    if (*text && duration_parse(text, &fallback, &err))
        decode_fail(decoder, key, "%s: %s", key, err.message);
    return fallback;
}

/* Gte and Lte become Gt and Lt, with the bound moved by one. */
static struct requirement decode_requirement(struct decoder *decoder, struct value item)
{
    int op = decode_choice(decoder, item, "operator", "In NotIn Exists DoesNotExist Gt Lt Gte Lte", -1);
    struct requirement requirement = { .key = decode_symbol(decoder, item, "key"),
                                       .op = (enum selector_op)(op > OP_LT ? op - 2 : op) };
    VEC(sym) values = { 0 };
    EACH_CHILD (value, value_at(item, "values"))
        vec_push(values, catalog_intern(decoder->catalog, value_text(value.value)));
    if (selector_op_is_numeric(requirement.op) &&
        (values.len != 1 ||
         !parse_integer(catalog_text(decoder->catalog, values.at[0]), &requirement.number) ||
         requirement.number < 0 || requirement.number == INT64_MAX))
        decode_fail(decoder, text_at(item, "key"), "the operator %s on %s takes one whole number, from 0 up",
                    text_at(item, "operator"), text_at(item, "key"));
    else if (op > OP_LT)
        requirement.number += requirement.op == OP_GT ? -1 : 1;
    if (requirement.op == OP_IN && values.len == 0)
        decode_fail(decoder, text_at(item, "key"), "the operator In on %s has no values; list at least one",
                    text_at(item, "key"));
    arena_keep(&decoder->catalog->arena, requirement.values, values);
    return requirement;
}

static void decode_requirements(struct decoder *decoder, struct node_pool_spec *pool, struct value list)
{
    VEC(struct requirement) requirements = { 0 };
    VEC(struct min_values) minimums = { 0 };
    EACH_CHILD (item, list) {
        struct requirement requirement = decode_requirement(decoder, item.value);
        int32_t count = decode_integer(decoder, item.value, "minValues", 0, 0, 50);
        if (requirement.op == OP_IN && (size_t)count > requirement.values.len)
            decode_fail(decoder, "minValues",
                        "minValues on %s is %d, but only %zu values are listed; lower it",
                        text_at(item.value, "key"), count, requirement.values.len);
        vec_push(requirements, requirement);
        if (count)
            vec_push(minimums, (struct min_values){ requirement.key, count });
    }
    arena_keep(&decoder->catalog->arena, pool->requirements, requirements);
    arena_keep(&decoder->catalog->arena, pool->min_values, minimums);
}

static const struct taint *decode_taints(struct decoder *decoder, struct value list, size_t *count)
{
    struct taint *taints = ARENA_NEW(&decoder->catalog->arena, struct taint, value_length(list));
    EACH_CHILD (item, list) {
        struct taint *taint = &taints[(*count)++];
        taint->key = decode_symbol(decoder, item.value, "key");
        taint->value = decode_symbol(decoder, item.value, "value");
        taint->effect = decode_effect(decoder, item.value, true);
    }
    return taints;
}

static void decode_template(struct decoder *decoder, struct node_pool_spec *pool, struct value template)
{
    struct value spec = value_at(template, "spec");
    pool->has_template = value_exists(template);
    EACH_CHILD (label, value_at(template, "metadata.labels")) {
        if (!*label.key || strpbrk(label.key, ",=") || strchr(value_text(label.value), ','))
            decode_fail(decoder, label.key,
                        "the label \"%s\" is not valid; use letters, digits, -, _ and . in its key and value",
                        label.key);
        else
            pool->labels =
                catalog_labels_with(decoder->catalog, pool->labels, label.key, value_text(label.value));
    }
    pool->protects_nodes =
        same(value_text(value_get(value_at(template, "metadata.annotations"), "karpenter.sh/do-not-disrupt")),
             "true");
    decode_requirements(decoder, pool, value_at(spec, "requirements"));
    pool->taints.at = decode_taints(decoder, value_at(spec, "taints"), &pool->taints.len);
    pool->startup_taints.at =
        decode_taints(decoder, value_at(spec, "startupTaints"), &pool->startup_taints.len);
    pool->expire_after =
        decode_duration(decoder, spec, "expireAfter", pool->has_template ? 720 * HOUR : NEVER);
    pool->termination_grace = decode_duration(decoder, spec, "terminationGracePeriod", NEVER);
}

static const struct node_budget default_budget = { .nodes = { 10, true }, .reasons = UINT64_MAX };

static struct node_budget decode_budget(struct decoder *decoder, struct value item)
{
    struct node_budget budget = { .nodes =
                                      decode_int_or_percent(decoder, item, "nodes", default_budget.nodes) };
    const char *schedule = text_at(item, "schedule");
    struct error err;
    EACH_CHILD (reason, value_at(item, "reasons")) {
        int index = word_index(REASONS, value_text(reason.value));
        if (index < 0)
            decode_fail(decoder, value_text(reason.value),
                        "a budget has the reason \"%s\"; write one of: " REASONS, value_text(reason.value));
        budget.reasons |= BIT(MAX(0, index));
    }
    budget.reasons = budget.reasons ? budget.reasons : default_budget.reasons;
    budget.duration = decode_duration(decoder, item, "duration", 0);
    if (!*schedule != !budget.duration || budget.duration == NEVER)
        decode_fail(decoder, "budgets",
                    "a budget needs both a schedule and a duration, or neither; write them as in "
                    "{schedule: \"0 9 * * mon-fri\", duration: 8h}");
    if (*schedule && cron_parse(schedule, &budget.schedule, &err))
        decode_fail(decoder, schedule, "a budget's schedule: %s", err.message);
    return budget;
}

static void decode_disruption(struct decoder *decoder, struct node_pool_spec *pool, struct value disruption)
{
    VEC(struct node_budget) budgets = { 0 };
    pool->consolidation =
        same(text_at(disruption, "consolidationPolicy"), "WhenUnderutilized")
            ? WHEN_EMPTY_OR_UNDERUTILIZED
            : (enum consolidation_policy)decode_choice(decoder, disruption, "consolidationPolicy",
                                                       "WhenEmpty WhenEmptyOrUnderutilized Balanced",
                                                       WHEN_EMPTY_OR_UNDERUTILIZED);
    pool->consolidate_after = decode_duration(decoder, disruption, "consolidateAfter", 0);
    pool->expire_after = decode_duration(decoder, disruption, "expireAfter", pool->expire_after);
    EACH_CHILD (item, value_at(disruption, "budgets"))
        vec_push(budgets, decode_budget(decoder, item.value));
    if (!value_exists(value_at(disruption, "budgets")))
        vec_push(budgets, default_budget);
    arena_keep(&decoder->catalog->arena, pool->budgets, budgets);
}

static const void *decode(struct decoder *decoder, struct value object)
{
    struct node_pool_spec *pool = ARENA_NEW(&decoder->catalog->arena, struct node_pool_spec, 1);
    VEC(struct pool_limit) limits = { 0 };
    decode_template(decoder, pool, value_at(object, "spec.template"));
    decode_disruption(decoder, pool, value_at(object, "spec.disruption"));
    pool->weight = decode_integer(decoder, object, "spec.weight", 0, 0, 100);
    pool->is_static = value_exists(value_at(object, "spec.replicas"));
    EACH_CHILD (limit, value_at(object, "spec.limits"))
        vec_push(limits, (struct pool_limit){ catalog_intern(decoder->catalog, limit.key),
                                              decode_quantity(decoder, limit.key, value_text(limit.value)) });
    arena_keep(&decoder->catalog->arena, pool->limits, limits);
    return pool;
}

const struct kind_type karpenter_node_pool_kind = {
    .name = "NodePool",
    .group = "karpenter.sh",
    .resource = "nodepools",
    .flags = KIND_HAS_ONLY_SPEC_AND_STATUS,
    .fields = fields,
    .plain_fields = "consolidationPolicy consolidateAfter expireAfter terminationGracePeriod nodes reasons "
                    "schedule duration karpenter.sh/do-not-disrupt",
    .decode = decode,
};
