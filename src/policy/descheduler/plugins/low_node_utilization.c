/* low_node_utilization.c - spread: move pods off over-used nodes while under-used ones have room */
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
    for (struct gauge *gauge = args->rules.gauges; gauge < args->rules.gauges + args->rules.gauge_count;
         gauge++) {
        const char *name = catalog_resource_name(decoder->catalog, gauge->resource);
        struct child entry = { .key = name, .value = value_get(targets, name) };
        if (!gauge->named || !value_exists(entry.value))
            continue;
        matched++;
        gauge->high = utilization_read_percent(reading, "targetThresholds", entry);
        if (gauge->low > gauge->high && !args->deviations)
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
        args_warn(reading, "metricsUtilization",
                  "ask for measured usage, which no trace has; requests are used instead");
    return args;
}

static void centre_on_mean(const struct pass *pass, struct gauge *gauge)
{
    double sum = 0;
    EACH (node, pass->nodes)
        sum += utilization_percent(pass->cluster, gauge->resource, *node);
    double mean = sum / (double)pass->nodes.len;
    gauge->low = fmin(100, fmax(0, mean - gauge->low));
    gauge->high = fmin(100, mean + gauge->high);
}

static bool is_high(const struct utilization *rules, const struct cluster *cluster, uint32_t node)
{
    for (const struct gauge *gauge = rules->gauges; gauge < rules->gauges + rules->gauge_count; gauge++)
        if (gauge->named && utilization_percent(cluster, gauge->resource, node) > gauge->high)
            return true;
    return false;
}

static void run_pass(struct pass *pass, const void *given)
{
    const struct args *args = given;
    struct utilization rules = args->rules;
    for (size_t i = 0; args->deviations && i < rules.gauge_count; i++)
        if (rules.gauges[i].named)
            centre_on_mean(pass, &rules.gauges[i]);
    index_vec low = { 0 };
    index_vec high = { 0 };
    EACH (node, pass->nodes) {
        if (utilization_is_low(&rules, pass->cluster, *node) &&
            !pass->cluster->nodes[*node]->node->unschedulable)
            vec_push(low, *node);
        else if (is_high(&rules, pass->cluster, *node))
            vec_push(high, *node);
    }
    if (low.len > (size_t)rules.fewest_nodes)
        utilization_move(pass, &rules, &high, &low);
    vec_release(low);
    vec_release(high);
}

const struct deschedule_plugin low_node_utilization_plugin = {
    .name = "LowNodeUtilization",
    .round = ROUND_BALANCE,
    .fields = fields,
    .configure = configure,
    .run = run_pass,
};
