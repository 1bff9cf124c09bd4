#include "policy/descheduler/koordinator/migration_rules.h"

#include "decode/selector_text.h"

/* clang-format off */
static const struct field limiter_fields[] = { TEXT("duration"), TEXT("maxMigrating"), INTEGER("burst"), DROP("") };

const struct field migration_fields[] = {
    FLAG("dryRun"), INTEGER("maxConcurrentReconciles"), FLAG("evictFailedBarePods"), FLAG("evictAllBarePods"),
    FLAG("evictLocalStoragePods"), FLAG("evictSystemCriticalPods"), FLAG("ignorePvcPods"),
    OBJECT("priorityThreshold", priority_threshold_fields), SCOPE_FIELDS, FLAG("nodeFit"), TEXT("nodeSelector"),
    TEXTS("skipEvictionGates"), INTEGER("maxMigratingGlobally"), INTEGER("maxMigratingPerNode"),
    INTEGER("maxMigratingPerNamespace"), TEXT("maxMigratingPerWorkload"), TEXT("maxUnavailablePerWorkload"),
    FLAG("skipCheckExpectedReplicas"),
    OBJECT("objectLimiters", FIELDS(OBJECT("workload", limiter_fields), OBJECT("namespace", limiter_fields), DROP(""))),
    TEXT("defaultJobMode"), TEXT("defaultJobTTL"), TEXTS("schedulerNames"), TEXT("evictQPS"), INTEGER("evictBurst"),
    TEXT("evictionPolicy"),
    OBJECT("defaultDeleteOptions", FIELDS(INTEGER("gracePeriodSeconds"),
                                          DROP("apiVersion kind preconditions orphanDependents propagationPolicy"))),
    OBJECT("arbitrationArgs", FIELDS(FLAG("enabled"), TEXT("interval"), DROP(""))), ARGS_END,
};

#define GATES "MaxMigratingGlobally MaxMigratingPerNode MaxMigratingPerNamespace MaxMigratingPerWorkload " \
    "MaxUnavailablePerWorkload ExpectedReplicas PVC BarePods LocalStorage SystemCritical PriorityThreshold " \
    "LabelSelector Namespaces NodeFit"
/* clang-format on */

static bool skips(uint64_t gates, const char *gate)
{
    return gates & BIT(MAX(0, word_index(GATES, gate)));
}

int32_t workload_limit_of(struct workload_limit limit, int32_t replicas)
{
    int32_t pods = replicas > 3 ? 2 : 1;
    if (limit.set)
        pods = MAX(1, int_or_percent_of(limit.share, replicas, false));
    else if (replicas > 10)
        pods = replicas / 10;
    return MIN(pods, replicas);
}

static struct workload_limit read_limit(const struct args_reading *reading, struct value from,
                                        const char *key, struct workload_limit fallback)
{
    if (!*text_at(from, key))
        return fallback;
    return (struct workload_limit){ true,
                                    decode_int_or_percent(reading->decoder, from, key, fallback.share) };
}

static void read_filters(const struct args_reading *reading, struct migration_rules *rules, struct value args,
                         uint64_t gates)
{
    struct protections *protections = &rules->protections;
    bool evicts_critical =
        args_flag(args, "evictSystemCriticalPods", false) || skips(gates, "SystemCritical");
    *protections = protections_read(reading, args, evicts_critical);
    if (skips(gates, "PriorityThreshold"))
        protections->priority = protections_read(reading, (struct value){ 0 }, evicts_critical).priority;
    if (skips(gates, "LabelSelector"))
        protections->labels = (struct selector){ 0 };
    if (args_flag(args, "evictAllBarePods", false) || skips(gates, "BarePods"))
        protections->traits &= ~BIT(TRAIT_BARE);
    if (args_flag(args, "evictLocalStoragePods", false) || skips(gates, "LocalStorage"))
        protections->traits &= ~BIT(TRAIT_LOCAL_STORAGE);
    if (args_flag(args, "ignorePvcPods", false) && !skips(gates, "PVC"))
        protections->traits |= BIT(TRAIT_VOLUME_CLAIM);
    rules->namespaces = args_choice_lists(reading, args, "namespaces", false);
    if (skips(gates, "Namespaces"))
        rules->namespaces = (struct choice_lists){ 0 };
    rules->checks_replicas =
        !args_flag(args, "skipCheckExpectedReplicas", false) && !skips(gates, "ExpectedReplicas");
    rules->node_fit = args_flag(args, "nodeFit", false) && !skips(gates, "NodeFit");
    rules->fit_nodes = decode_selector_text(reading->decoder, "nodeSelector", text_at(args, "nodeSelector"));
    if (*text_at(args, "priorityThreshold.name"))
        args_warn(reading, "priorityThreshold.name",
                  "name a PriorityClass, which Koordinator ignores; write priorityThreshold.value instead");
}

static void read_limits(const struct args_reading *reading, struct migration_rules *rules, struct value args,
                        uint64_t gates)
{
    struct decoder *decoder = reading->decoder;
    int32_t in_all = decode_integer(decoder, args, "maxMigratingGlobally", 0, 0, INT32_MAX);
    int32_t per_node = decode_integer(decoder, args, "maxMigratingPerNode", 2, 0, INT32_MAX);
    int32_t per_namespace = decode_integer(decoder, args, "maxMigratingPerNamespace", 0, 0, INT32_MAX);
    rules->most_in_all = skips(gates, "MaxMigratingGlobally") ? 0 : in_all;
    rules->most_per_node = skips(gates, "MaxMigratingPerNode") ? 0 : per_node;
    rules->most_per_namespace = skips(gates, "MaxMigratingPerNamespace") ? 0 : per_namespace;
    rules->migrating = read_limit(reading, args, "maxMigratingPerWorkload", (struct workload_limit){ 0 });
    rules->unavailable = read_limit(reading, args, "maxUnavailablePerWorkload", (struct workload_limit){ 0 });
    rules->limits_migrating = !skips(gates, "MaxMigratingPerWorkload");
    rules->limits_unavailable = !skips(gates, "MaxUnavailablePerWorkload");
}

static struct limiter read_limiter(const struct args_reading *reading, struct value value,
                                   struct workload_limit rate)
{
    struct limiter limiter = { .duration = args_duration(reading, value, "duration", 0) };
    limiter.rate = read_limit(reading, value, "maxMigrating", rate);
    limiter.burst = MAX(1, decode_integer(reading->decoder, value, "burst", 1, 0, INT32_MAX));
    return limiter;
}

static void read_limiters(const struct args_reading *reading, struct migration_rules *rules, struct value map)
{
    struct limiter *workload = &rules->limiters[PER_WORKLOAD];
    struct limiter *namespace = &rules->limiters[PER_NAMESPACE];
    *workload = read_limiter(reading, value_at(map, "workload"), rules->migrating);
    *namespace = read_limiter(reading, value_at(map, "namespace"), (struct workload_limit){ 0 });
    if (value_length(map) == 0)
        workload->duration = 5 * MINUTE;
    if (workload->duration && same(text_at(map, "workload.maxMigrating"), "0"))
        args_warn(reading, "objectLimiters.workload",
                  "have maxMigrating: 0, which Koordinator treats as 1; leave it out to use "
                  "maxMigratingPerWorkload");
    if (namespace->duration && (namespace->rate.share.percent || namespace->rate.share.value == 0)) {
        namespace->duration = 0;
        args_warn(reading, "objectLimiters.namespace",
                  "have a namespace limiter that is ignored; set its maxMigrating to a whole number above 0");
    }
}

static void read_jobs(const struct args_reading *reading, struct migration_rules *rules, struct value args)
{
    struct decoder *decoder = reading->decoder;
    const char *qps = *text_at(args, "evictQPS") ? text_at(args, "evictQPS") : "10";
    usec time_to_live = args_duration(reading, args, "defaultJobTTL", 5 * MINUTE);
    rules->reserves = decode_choice(decoder, args, "defaultJobMode", "EvictDirectly ReservationFirst", 1);
    rules->time_to_live = time_to_live ? time_to_live : NEVER;
    rules->arbitration_period =
        MAX(MILLISECOND, args_duration(reading, args, "arbitrationArgs.interval", 500 * MILLISECOND));
    if (!parse_real(qps, &rules->qps) || !(rules->qps >= 1e-6))
        decode_fail(decoder, "evictQPS", "evictQPS is \"%s\"; write a number above 0", qps);
    rules->burst = decode_integer(decoder, args, "evictBurst", 1, 1, INT32_MAX);
    rules->method = (enum eviction_method)decode_choice(decoder, args, "evictionPolicy", EVICTION_METHODS, 0);
    rules->eviction.grace = decode_seconds(decoder, args, "defaultDeleteOptions.gracePeriodSeconds", NEVER);
    rules->eviction.sets_grace = rules->eviction.grace != NEVER;
    decode_integer(decoder, args, "maxConcurrentReconciles", 1, 1, INT32_MAX);
    if (!args_flag(args, "arbitrationArgs.enabled", true))
        args_warn(reading, "arbitrationArgs.enabled",
                  "turn arbitration off, but Koordinator ignores that field, so arbitration stays on");
}

const struct migration_rules *migration_rules_read(const struct args_reading *reading, struct value args)
{
    struct catalog *catalog = reading->decoder->catalog;
    struct migration_rules *rules = ARGS_NEW(reading, struct migration_rules);
    uint64_t gates = args_choices(reading, args, "skipEvictionGates", GATES);
    sym own_scheduler = catalog_intern(catalog, "koord-scheduler");
    rules->dry_run = args_flag(args, "dryRun", false);
    rules->schedulers = args_symbols(reading, value_at(args, "schedulerNames"));
    if (rules->schedulers.len == 0)
        rules->schedulers =
            (symbol_list){ arena_copy(&catalog->arena, &own_scheduler, sizeof own_scheduler), 1 };
    rules->method_key = catalog_intern(catalog, "koordinator.sh/evict-policy");
    read_filters(reading, rules, args, gates);
    read_limits(reading, rules, args, gates);
    read_limiters(reading, rules, value_at(args, "objectLimiters"));
    read_jobs(reading, rules, args);
    return rules;
}
