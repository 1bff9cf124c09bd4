#include "policy/descheduler/koordinator/load_args.h"

#include "policy/descheduler/plugins/utilization.h"

#define LOAD_NAMES "cpu memory pods"

enum { DEFAULT_ABNORMALITIES = 5, DEFAULT_NORMALITIES = 3 };

/* clang-format off */
static const struct field anomaly_fields[] = {
    TEXT("timeout"), INTEGER("consecutiveAbnormalities"), INTEGER("consecutiveNormalities"), DROP(""),
};

#define POOL_FIELDS OBJECT("nodeSelector", selector_fields), FLAG("useDeviationThresholds"), MAP("highThresholds"), \
    MAP("lowThresholds"), MAP("prodHighThresholds"), MAP("prodLowThresholds"), MAP("resourceWeights"), \
    OBJECT("anomalyCondition", anomaly_fields)

const struct field load_fields[] = {
    POOL_FIELDS, OBJECTS("nodePools", FIELDS(TEXT("name"), POOL_FIELDS, DROP(""))),
    FLAG("paused"), FLAG("dryRun"), FLAG("nodeFit"), INTEGER("numberOfNodes"), INTEGER("nodeMetricExpirationSeconds"),
    TEXT("detectorCacheTimeout"), OBJECT("evictableNamespaces", choice_list_fields),
    OBJECTS("podSelectors", FIELDS(TEXT("name"), OBJECT("selector", selector_fields), DROP(""))), ARGS_END,
};
/* clang-format on */

/* A pool takes what it does not state from the top level. */
static struct value inherited(struct value pool, struct value top, const char *field)
{
    return value_at(value_exists(value_at(pool, field)) ? pool : top, field);
}

static void note_unmodelled(const struct args_reading *reading, const char *what)
{
    notes_count(
        reading->notes, NOTE_UNMODELLED_PLUGIN, reading->name,
        "profiles give LowNodeLoad %s, which podsim ignores; the real descheduler may evict other pods",
        what);
}

/* As upstream has it, a resource without a low threshold loses its high one too. */
static void read_thresholds(const struct args_reading *reading, struct load_pool *pool, struct value low,
                            struct value high)
{
    for (size_t load = 0; load < LOADS; load++)
        pool->low[load] = pool->high[load] = pool->deviations ? 0 : 100;
    pool->tracks[LOAD_MEMORY] = true;
    EACH_CHILD (entry, low) {
        int load = word_index(LOAD_NAMES, entry.key);
        struct child other = { .key = entry.key, .value = value_get(high, entry.key) };
        if (load < 0) {
            note_unmodelled(reading, "a threshold for another resource than cpu, memory or pods");
            continue;
        }
        pool->tracks[load] = true;
        pool->low[load] = utilization_read_percent(reading, "lowThresholds", entry);
        pool->high[load] =
            value_exists(other.value) ? utilization_read_percent(reading, "highThresholds", other) : 100;
        if (pool->low[load] > pool->high[load])
            decode_fail(reading->decoder, "lowThresholds",
                        "lowThresholds.%s is above highThresholds.%s; lower it", entry.key, entry.key);
    }
    EACH_CHILD (entry, high)
        if (!value_exists(value_get(low, entry.key)))
            args_warn(reading, "highThresholds",
                      "name a resource that lowThresholds lacks, so it has no effect, as in Koordinator; "
                      "give both");
}

static struct anomaly_condition read_anomaly(const struct args_reading *reading, struct value value)
{
    struct decoder *decoder = reading->decoder;
    usec timeout = args_duration(reading, value, "timeout", 0);
    int32_t abnormalities = decode_integer(decoder, value, "consecutiveAbnormalities", 0, 0, INT32_MAX);
    return (struct anomaly_condition){ timeout ? timeout : MINUTE,
                                       abnormalities ? abnormalities : DEFAULT_ABNORMALITIES,
                                       decode_integer(decoder, value, "consecutiveNormalities",
                                                      value_exists(value) ? 0 : DEFAULT_NORMALITIES, 0,
                                                      INT32_MAX) };
}

static struct load_pool read_pool(const struct args_reading *reading, struct value value, struct value top)
{
    struct load_pool pool = { .nodes = args_selector(reading, value, "nodeSelector"),
                              .deviations = args_flag(value, "useDeviationThresholds", false),
                              .weights = { 1, 1, 1 },
                              .anomaly = read_anomaly(reading, inherited(value, top, "anomalyCondition")) };
    read_thresholds(reading, &pool, inherited(value, top, "lowThresholds"),
                    inherited(value, top, "highThresholds"));
    EACH_CHILD (entry, inherited(value, top, "resourceWeights")) {
        int load = word_index(LOAD_NAMES, entry.key);
        if (load >= 0 &&
            (!parse_real(value_text(entry.value), &pool.weights[load]) || !(pool.weights[load] > 0)))
            decode_fail(reading->decoder, "resourceWeights",
                        "resourceWeights.%s is \"%s\"; write a number above 0", entry.key,
                        value_text(entry.value));
    }
    if (value_length(value_at(value, "prodHighThresholds")))
        note_unmodelled(reading, "prodHighThresholds");
    return pool;
}

const void *load_args_read(const struct args_reading *reading, struct value value)
{
    struct load_args *args = ARGS_NEW(reading, struct load_args);
    struct arena *arena = &reading->decoder->catalog->arena;
    VEC(struct load_pool) pools = { 0 };
    VEC(struct selector) pods = { 0 };
    EACH_CHILD (item, value_at(value, "nodePools"))
        vec_push(pools, read_pool(reading, item.value, value));
    vec_push(pools, read_pool(reading, value, value));
    arena_keep(arena, args->pools, pools);
    EACH_CHILD (item, value_at(value, "podSelectors"))
        if (value_exists(value_at(item.value, "selector")))
            vec_push(pods, args_selector(reading, item.value, "selector"));
    arena_keep(arena, args->pods, pods);
    args->namespaces = args_choice_lists(reading, value, "evictableNamespaces", false);
    args->fewest_nodes = decode_integer(reading->decoder, value, "numberOfNodes", 0, 0, INT32_MAX);
    args->detector_lifetime = args_duration(reading, value, "detectorCacheTimeout", 5 * MINUTE);
    args->node_fit = args_flag(value, "nodeFit", true);
    args->paused = args_flag(value, "paused", false);
    args->dry_run = args_flag(value, "dryRun", false);
    return args;
}
