/* low_node_utilization.c - evict pods from overutilized nodes while the underutilized nodes have room */
#include <math.h>

#include "policy/descheduler/plugins/utilization.h"

struct args {
    struct utilization rules;
    bool deviations; /* the thresholds are distances from the mean */
};

static const struct field fields[] = {
    UTILIZATION_FIELDS,
    MAP("targetThresholds"),
    FLAG("useDeviationThresholds"),
    OBJECT("evictionLimits", FIELDS(INTEGER("node"), DROP(""))),
    ANY("metricsUtilization"),
    ARGS_END,
};

static void read_targets(const struct args_reading *reading, struct args *args, struct value value)
{
    struct decoder *decoder = reading->decoder;
    struct value targets = value_at(value, "targetThresholds");
    size_t matched = 0;
    for (struct threshold *threshold = args->rules.thresholds;
         threshold < args->rules.thresholds + args->rules.threshold_count; threshold++) {
        const char *name = catalog_resource_name(decoder->catalog, threshold->resource);
        struct child entry = { .key = name, .value = value_get(targets, name) };
        if (!threshold->named || !value_exists(entry.value))
            continue;
        matched++;
        threshold->high = utilization_read_percent(reading, "targetThresholds", entry);
        if (threshold->low > threshold->high && !args->deviations)
            decode_fail(decoder, "thresholds", "thresholds.%s is above targetThresholds.%s; lower it", name,
                        name);
    }
    if (matched != value_length(targets) || matched != value_length(value_at(value, "thresholds")))
        decode_fail(decoder, "thresholds",
                    "thresholds and targetThresholds name different resources; give the same in both");
}

static const void *configure(const struct args_reading *reading, struct value value)
{
    struct args *args = ARGS_NEW(reading, struct args);
    args->rules = utilization_read(reading, value);
    args->rules.most_per_node = args_limit(reading, value, "evictionLimits.node");
    args->deviations = args_flag(value, "useDeviationThresholds", false);
    read_targets(reading, args, value);
    if (value_exists(value_at(value, "metricsUtilization")))
        args_warn(
            reading, "metricsUtilization",
            "ask for measured usage, which a trace does not have; podsim uses the pods' requests instead");
    return args;
}

static void centre_on_mean(const struct pass *pass, struct threshold *threshold)
{
    double sum = 0;
    EACH (node, pass->nodes)
        sum += utilization_percent(pass->cluster, threshold->resource, *node);
    double mean = sum / (double)pass->nodes.len;
    threshold->low = fmin(100, fmax(0, mean - threshold->low));
    threshold->high = fmin(100, mean + threshold->high);
}

static bool is_high(const struct utilization *rules, const struct cluster *cluster, uint32_t node)
{
    for (const struct threshold *threshold = rules->thresholds;
         threshold < rules->thresholds + rules->threshold_count; threshold++)
        if (threshold->named && utilization_percent(cluster, threshold->resource, node) > threshold->high)
            return true;
    return false;
}

static void run_pass(struct pass *pass, const void *given)
{
    const struct args *args = given;
    struct utilization rules = args->rules;
    for (size_t i = 0; args->deviations && i < rules.threshold_count; i++)
        if (rules.thresholds[i].named)
            centre_on_mean(pass, &rules.thresholds[i]);
    index_vec low = { 0 };
    index_vec high = { 0 };
    EACH (node, pass->nodes) {
        if (utilization_is_low(&rules, pass->cluster, *node) &&
            !pass->cluster->nodes[*node]->node->unschedulable)
            vec_push(low, *node);
        else if (is_high(&rules, pass->cluster, *node))
            vec_push(high, *node);
    }
    if (high.len == 0)
        pass_explain(pass, "no node is over `targetThresholds`");
    else if (utilization_has_enough_low(pass, &rules, low.len))
        utilization_move(pass, &rules, &high, &low);
    vec_release(low);
    vec_release(high);
}

const struct deschedule_plugin low_node_utilization_plugin = {
    .name = "LowNodeUtilization",
    .point = POINT_BALANCE,
    .fields = fields,
    .configure = configure,
    .run = run_pass,
};
