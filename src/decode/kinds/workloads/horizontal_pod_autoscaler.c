/* horizontal_pod_autoscaler.c - HorizontalPodAutoscaler, in autoscaling/v2, its betas and autoscaling/v1 */
#include "decode/kinds/workloads/horizontal_pod_autoscaler.h"

#include "base/hash.h"
#include "base/text.h"
#include "decode/decode.h"

/* clang-format off */
static const struct field reference_fields[] = { TEXT("apiVersion"), TEXT("kind"), TEXT("name"), DROP("*") };

static const struct field source_fields[] = {
    TEXT("name"), TEXT("container"), OBJECT("metric", FIELDS(TEXT("name"), DROP("*"))),
    OBJECT("target", FIELDS(TEXT("type"), TEXT("value"), TEXT("averageValue"), INTEGER("averageUtilization"), DROP("*"))),
    INTEGER("targetAverageUtilization"), TEXT("targetAverageValue"), DROP("*"),
};

static const struct field metric_fields[] = {
    TEXT("type"), OBJECT("resource", source_fields), OBJECT("containerResource", source_fields),
    OBJECT("pods", source_fields), OBJECT("object", source_fields), OBJECT("external", source_fields), DROP("*"),
};

static const struct field rule_fields[] = {
    INTEGER("stabilizationWindowSeconds"), TEXT("selectPolicy"), TEXT("tolerance"),
    OBJECTS("policies", FIELDS(TEXT("type"), INTEGER("value"), INTEGER("periodSeconds"), DROP("*"))), DROP("*"),
};

static const struct field spec_fields[] = {
    OBJECT("scaleTargetRef", reference_fields), INTEGER("minReplicas"), INTEGER("maxReplicas"),
    INTEGER("targetCPUUtilizationPercentage"), OBJECTS("metrics", metric_fields),
    OBJECT("behavior", FIELDS(OBJECT("scaleUp", rule_fields), OBJECT("scaleDown", rule_fields), DROP("*"))), DROP("*"),
};
/* clang-format on */

static const struct field fields[] = { OBJECT("spec", spec_fields), DROP("*") };

enum { DEFAULT_CPU_UTILIZATION = 80, LONGEST_WINDOW_S = 3600, LONGEST_PERIOD_S = 1800 };

static const struct hpa_policy default_up[] = { { false, 4, 15 * SECOND }, { true, 100, 15 * SECOND } };
static const struct hpa_policy default_down[] = { { true, 100, 15 * SECOND } };

static struct hpa_metric decode_metric(struct decoder *decoder, struct value metric)
{
    struct value source = value_at(metric, "resource");
    const char *name = text_at(source, "name");
    if (!is_one_of(name, "cpu memory"))
        return (struct hpa_metric){ .resource = NONE };
    uint32_t resource = same(name, "cpu") ? RESOURCE_CPU : RESOURCE_MEMORY;
    bool is_beta1 = !value_exists(value_at(source, "target"));
    const char *average = text_at(source, is_beta1 ? "targetAverageValue" : "target.averageValue");
    int64_t target = *average
                         ? quantity_scale(resource, decode_quantity(decoder, name, average))
                         : decode_integer(decoder, source,
                                          is_beta1 ? "targetAverageUtilization" : "target.averageUtilization",
                                          0, 0, INT32_MAX);
    return (struct hpa_metric){ target > 0 ? resource : NONE, !*average, target };
}

static struct hpa_rules decode_rules(struct decoder *decoder, struct value value, struct hpa_rules rules)
{
    const char *tolerance = text_at(value, "tolerance");
    VEC(struct hpa_policy) policies = { 0 };
    if (value_exists(value_at(value, "stabilizationWindowSeconds")))
        rules.window =
            SECOND * decode_integer(decoder, value, "stabilizationWindowSeconds", 0, 0, LONGEST_WINDOW_S);
    rules.tolerance = *tolerance ? (double)decode_quantity(decoder, "tolerance", tolerance) / 1000 : -1;
    rules.select = (enum hpa_select)decode_choice(decoder, value, "selectPolicy", "Max Min Disabled", 0);
    EACH_CHILD (policy, value_at(value, "policies")) {
        bool is_percent = decode_choice(decoder, policy.value, "type", "Pods Percent", 0);
        int32_t amount = decode_integer(decoder, policy.value, "value", 0, 0, INT32_MAX);
        int32_t period = decode_integer(decoder, policy.value, "periodSeconds", 0, 0, LONGEST_PERIOD_S);
        vec_push(policies, (struct hpa_policy){ is_percent, *text_at(policy.value, "type") ? amount : 0,
                                                period * SECOND });
    }
    if (policies.len)
        arena_keep(&decoder->catalog->arena, rules.policies, policies);
    return rules;
}

static bool has_incomplete_policy(const struct hpa_rules *rules)
{
    EACH (policy, rules->policies)
        if (policy->value == 0 || policy->period == 0)
            return true;
    return false;
}

static const void *decode(struct decoder *decoder, struct value object)
{
    struct value spec = value_at(object, "spec");
    struct hpa_spec *hpa = ARENA_NEW(&decoder->catalog->arena, struct hpa_spec, 1);
    VEC(struct hpa_metric) metrics = { 0 };
    hpa->target_kind = decode_symbol(decoder, spec, "scaleTargetRef.kind");
    hpa->target_name = decode_symbol(decoder, spec, "scaleTargetRef.name");
    hpa->least = decode_integer(decoder, spec, "minReplicas", 1, 0, INT32_MAX);
    hpa->least += hpa->least == 0; /* CPU and memory never scale to 0 */
    hpa->most = decode_integer(decoder, spec, "maxReplicas", 0, 0, INT32_MAX);
    EACH_CHILD (metric, value_at(spec, "metrics"))
        vec_push(metrics, decode_metric(decoder, metric.value));
    if (metrics.len == 0)
        vec_push(metrics, (struct hpa_metric){ RESOURCE_CPU, true,
                                               decode_integer(decoder, spec, "targetCPUUtilizationPercentage",
                                                              DEFAULT_CPU_UTILIZATION, 1, INT32_MAX) });
    arena_keep(&decoder->catalog->arena, hpa->metrics, metrics);
    hpa->has_behavior = value_exists(value_at(spec, "behavior"));
    hpa->up = decode_rules(decoder, value_at(spec, "behavior.scaleUp"),
                           (struct hpa_rules){ .policies = { default_up, ARRAY_LEN(default_up) } });
    hpa->down = decode_rules(
        decoder, value_at(spec, "behavior.scaleDown"),
        (struct hpa_rules){ .window = NEVER, .policies = { default_down, ARRAY_LEN(default_down) } });
    if (has_incomplete_policy(&hpa->up) || has_incomplete_policy(&hpa->down))
        hpa->most = 0;
    return hpa;
}

/* A workload's kind may be followed by its API group. */
static uint64_t key_of(const char *kind, sym namespace, sym name)
{
    return hash_mix(hash_bytes(kind, strcspn(kind, ".")), key_pair(namespace, name));
}

uint64_t hpa_target_key(const struct catalog *catalog, const struct object *hpa)
{
    const struct hpa_spec *spec = hpa->decoded;
    return key_of(catalog_text(catalog, spec->target_kind), hpa->namespace, spec->target_name);
}

uint64_t hpa_workload_key(const struct catalog *catalog, const struct workload *workload)
{
    bool scales =
        workload->modelled && (workload->kind == KIND_DEPLOYMENT || workload->kind == KIND_REPLICA_SET ||
                               workload->kind == KIND_STATEFUL_SET);
    return scales ? key_of(catalog_text(catalog, workload->kind_name), workload->namespace, workload->name)
                  : 0;
}

size_t hpa_known_metrics(const struct hpa_spec *spec, const struct usage_sample *sample)
{
    size_t known = 0;
    EACH (metric, spec->metrics)
        known += metric->resource != NONE && sample->amounts[metric->resource] != USAGE_UNKNOWN;
    return known;
}

bool hpa_is_modelled(const struct hpa_spec *spec, const struct usage_sample *sample, bool has_log)
{
    return spec->least <= spec->most && (!has_log || hpa_known_metrics(spec, sample) == spec->metrics.len);
}

const struct kind_type horizontal_pod_autoscaler_kind = {
    .name = "HorizontalPodAutoscaler",
    .group = "autoscaling",
    .resource = "horizontalpodautoscalers",
    .flags = KIND_NAMESPACED | KIND_IN_VIEW,
    .fields = fields,
    .plain_fields = "type value averageValue targetAverageValue selectPolicy tolerance",
    .decode = decode,
};
