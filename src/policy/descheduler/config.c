/* config.c - read DeschedulerPolicy and DeschedulerConfiguration, which share most of their fields
 *
 * Koordinator rejects unknown fields, lists plugins as objects, and lets a profile choose its evictor.  The
 * Kubernetes descheduler ignores unknown fields, lists plugins as strings, and always uses DefaultEvictor. */
#include "policy/descheduler/config.h"
#include "decode/selector_text.h"
#include "policy/component/policy.h"
#include "policy/descheduler/registry.h"

#define API_VERSION "descheduler/v1alpha2"
#define DEFAULT_EVICTOR "DefaultEvictor"
#define MIGRATION_CONTROLLER "MigrationController"

/* clang-format off */
#define SHARED_FIELDS TEXT("apiVersion"), TEXT("kind"), INTEGER("maxNoOfPodsToEvictPerNode"), \
    INTEGER("maxNoOfPodsToEvictPerNamespace"), INTEGER("maxNoOfPodsToEvictTotal")

static const struct field configured_fields[] = { TEXT("name"), ANY("args"), DROP("") };
static const struct field name_fields[] = { TEXT("name"), DROP("") };
static const struct field object_set[] = { OBJECTS("enabled", name_fields), OBJECTS("disabled", name_fields), DROP("") };
static const struct field text_set[] = { TEXTS("enabled"), TEXTS("disabled"), DROP("") };

static const struct field koordinator_profile[] = {
    TEXT("name"), OBJECT("nodeSelector", selector_fields), OBJECTS("pluginConfig", configured_fields),
    OBJECT("plugins", FIELDS(OBJECT("deschedule", object_set), OBJECT("balance", object_set),
                             OBJECT("evict", object_set), OBJECT("filter", object_set), DROP(""))),
    DROP(""),
};

static const struct field koordinator_fields[] = {
    SHARED_FIELDS, TEXT("deschedulingInterval"), FLAG("dryRun"), OBJECT("nodeSelector", selector_fields),
    OBJECTS("profiles", koordinator_profile),
    DROP("leaderElection clientConnection enableProfiling enableContentionProfiling healthzBindAddress metricsBindAddress"),
};

static const struct field kubernetes_profile[] = {
    TEXT("name"), OBJECTS("pluginConfig", configured_fields),
    OBJECT("plugins", FIELDS(OBJECT("deschedule", text_set), OBJECT("balance", text_set), OBJECT("filter", text_set),
                             OBJECT("preevictionfilter", text_set), DROP("presort sort preEvictionFilter"))),
    DROP(""),
};

static const struct field kubernetes_fields[] = {
    SHARED_FIELDS, TEXT("nodeSelector"), INTEGER("gracePeriodSeconds"), OBJECTS("profiles", kubernetes_profile),
    DROP("metadata evictionFailureEventNotification metricsProviders metricsCollector"),
};
/* clang-format on */

struct reading {
    struct args_reading args;
    const struct policy *policy;
    bool koordinator;
    /* The profile as the user wrote it.  A copy made through the schema would lose some keys of `args`. */
    struct value profile;
    json_t *resolved; /* the copy of the profile that is stored in the results */
};

static struct value canonical(const struct reading *reading, struct value value, const struct field *field)
{
    struct decoder *decoder = reading->args.decoder;
    uint64_t digest = 0;
    decoder->failed = decoder->failed ||
                      field_filter_check(value, field, &digest,
                                         reading->koordinator ? NULL : reading->args.notes, decoder->err);
    return decode_json(decoder, decoder->failed || !value_exists(value)
                                    ? 0
                                    : decode_intern(decoder, field_filter_copy(value, field)));
}

static const char *name_of(struct value entry)
{
    return value_type(entry) == VALUE_OBJECT ? text_at(entry, "name") : value_text(entry);
}

/* The position of the first entry of that name, or -1. */
static int find_entry(struct value list, const char *name, struct value *entry)
{
    int position = 0;
    EACH_CHILD (item, list) {
        if (same(name_of(item.value), name)) {
            *entry = item.value;
            return position;
        }
        position++;
    }
    return -1;
}

static bool lists(struct value set, const char *list, const char *name)
{
    return find_entry(value_at(set, list), name, &(struct value){ 0 }) >= 0;
}

static void refuse_repeats(const struct reading *reading, struct value list, const char *place)
{
    int position = 0;
    EACH_CHILD (item, list)
        if (find_entry(list, name_of(item.value), &(struct value){ 0 }) != position++)
            decode_fail(reading->args.decoder, name_of(item.value), "%s names \"%s\" twice; keep one", place,
                        name_of(item.value));
}

/* Return a plugin's `args` from pluginConfig, and set up `args` for decoding them.  The value is valid until
 * the next call.  If `fields` is NULL, any field is allowed. */
static struct value open_args(const struct reading *reading, const char *name, const struct field *fields,
                              struct args_reading *args)
{
    struct value entry = { 0 };
    struct field field = { name, fields ? FIELD_OBJECT : FIELD_ANY, fields };
    int position = find_entry(value_at(reading->profile, "pluginConfig"), name, &entry);
    const char *kind = text_at(entry, "args.kind");
    if (reading->koordinator && *kind && !(starts_with(kind, name) && same(kind + strlen(name), "Args")))
        decode_fail(reading->args.decoder, kind, "the args of %s have the kind %s; write %sArgs", name, kind,
                    name);
    struct value value = canonical(reading, value_at(entry, "args"), &field);
    if (value_exists(value))
        json_object_set_new(
            json_array_get(json_object_get(reading->resolved, "pluginConfig"), (size_t)position), "args",
            field_filter_copy(value, &field));
    *args = reading->args;
    args->name = name;
    return value;
}

static struct strategy read_strategy(const struct reading *reading, const struct deschedule_plugin *plugin)
{
    struct decoder *decoder = reading->args.decoder;
    struct args_reading args;
    struct value value = open_args(reading, plugin->name, plugin->fields, &args);
    if (decoder->failed)
        return (struct strategy){ 0 };
    if (!reading->koordinator && !lists(reading->profile, "pluginConfig", plugin->name))
        args_warn(&args, "",
                  "enable a plugin that has no entry in pluginConfig; podsim runs it, but the real "
                  "descheduler skips the whole profile; add an entry, even one without args");
    struct strategy strategy = { plugin, plugin->name, plugin->configure(&args, value) };
    if (decoder->failed)
        error_prepend(decoder->err, "%s", plugin->name);
    if (decoder->failed && !value_exists(value))
        error_blame(decoder->err, plugin->name);
    return strategy;
}

static struct strategy read_loaded(const struct reading *reading, const struct plugin_hooks *hooks)
{
    struct args_reading args;
    struct decoder *decoder = reading->args.decoder;
    struct value value = open_args(reading, hooks->name, NULL, &args);
    struct loaded_args *loaded = ARGS_NEW(&args, struct loaded_args);
    sym json =
        value_exists(value) ? decode_intern(decoder, field_filter_copy(value, &(struct field)ANY(""))) : 0;
    *loaded = (struct loaded_args){ hooks, catalog_text(decoder->catalog, json) };
    return (struct strategy){ &loaded_deschedule_plugin,
                              catalog_text(decoder->catalog, catalog_intern(decoder->catalog, hooks->name)),
                              loaded };
}

static void report_unknown(const struct reading *reading, const char *name)
{
    if (setting_flag(&reading->policy->settings, SET_IGNORE_UNKNOWN_PLUGINS))
        notes_add(reading->args.notes, NOTE_WARNING, 1, name,
                  "descheduler plugins are unknown to podsim, and evict nothing; check the name, or load the "
                  "plugin with --plugin");
    else
        deschedule_plugin_unknown(reading->args.decoder, name, reading->koordinator);
}

static void read_extension_point(const struct reading *reading, struct deschedule_profile *profile,
                                 enum descheduler_point point)
{
    static const char *const names[DESCHEDULER_POINTS] = { "deschedule", "balance" };
    struct decoder *decoder = reading->args.decoder;
    struct value enabled =
        value_at(value_get(value_at(reading->profile, "plugins"), names[point]), "enabled");
    VEC(struct strategy) strategies = { 0 };
    if (reading->koordinator)
        refuse_repeats(reading, enabled, names[point]);
    EACH_CHILD (entry, enabled) {
        const char *name = name_of(entry.value);
        const struct deschedule_plugin *plugin = deschedule_plugin_named(name, reading->koordinator);
        if (!plugin && policy_hooks(reading->policy, name))
            vec_push(strategies, read_loaded(reading, policy_hooks(reading->policy, name)));
        else if (!plugin)
            report_unknown(reading, name);
        else if (!plugin->run)
            notes_count(reading->args.notes, NOTE_UNMODELLED_PLUGIN, name,
                        "profiles enable the descheduler plugin %s, which is not modelled and evicts "
                        "nothing; the real descheduler may evict more pods",
                        name);
        else if (plugin->point != point)
            decode_fail(decoder, name, "%s is not a %s plugin; enable it under plugins.%s", name,
                        names[point], names[plugin->point]);
        else if (!decoder->failed)
            vec_push(strategies, read_strategy(reading, plugin));
    }
    arena_keep(&decoder->catalog->arena, profile->strategies[point], strategies);
}

static bool is_evictor(const struct reading *reading, const char *name)
{
    return same(name, DEFAULT_EVICTOR) || (reading->koordinator && same(name, MIGRATION_CONTROLLER));
}

static void check_plugin_config(const struct reading *reading)
{
    struct value plugins = value_at(reading->profile, "plugins");
    if (reading->koordinator)
        refuse_repeats(reading, value_at(reading->profile, "pluginConfig"), "pluginConfig");
    EACH_CHILD (entry, value_at(reading->profile, "pluginConfig")) {
        const char *name = name_of(entry.value);
        if (is_evictor(reading, name) || lists(plugins, "deschedule.enabled", name) ||
            lists(plugins, "balance.enabled", name))
            continue;
        if (!reading->koordinator && !deschedule_plugin_named(name, false) &&
            !policy_hooks(reading->policy, name))
            report_unknown(reading, name);
        else
            notes_add(reading->args.notes, NOTE_WARNING, 1, name,
                      "descheduler plugins are in pluginConfig but are not enabled, so they do nothing; "
                      "enable them under plugins");
    }
}

struct evictors {
    bool migration, default_evictor;
};

static struct evictors read_evictors(const struct reading *reading, const char *point)
{
    struct value set = value_get(value_at(reading->profile, "plugins"), point);
    EACH_CHILD (entry, value_at(set, "enabled"))
        if (!is_evictor(reading, name_of(entry.value)))
            decode_fail(reading->args.decoder, name_of(entry.value), "plugins.%s has \"%s\"; write %s", point,
                        name_of(entry.value),
                        reading->koordinator ? MIGRATION_CONTROLLER " or " DEFAULT_EVICTOR : DEFAULT_EVICTOR);
    bool keeps_default = !lists(set, "disabled", "*") && !lists(set, "disabled", MIGRATION_CONTROLLER);
    return (struct evictors){ reading->koordinator &&
                                  (keeps_default || lists(set, "enabled", MIGRATION_CONTROLLER)),
                              !reading->koordinator || lists(set, "enabled", DEFAULT_EVICTOR) };
}

static struct deschedule_profile read_profile(const struct reading *reading)
{
    struct deschedule_profile profile = { 0 };
    struct args_reading args;
    struct evictors filters = read_evictors(reading, "filter");
    struct evictors evictors = read_evictors(reading, reading->koordinator ? "evict" : "preevictionfilter");
    if (evictors.migration == evictors.default_evictor)
        decode_fail(reading->args.decoder, "evict",
                    "plugins.evict leaves %s enabled; enable exactly one, such as " MIGRATION_CONTROLLER,
                    evictors.migration ? "two plugins" : "no plugin");
    if (reading->koordinator)
        profile.nodes = args_selector(
            &reading->args,
            canonical(reading, reading->profile, &(struct field)OBJECT("", koordinator_profile)),
            "nodeSelector");
    check_plugin_config(reading);
    if (filters.default_evictor) {
        struct value value = open_args(reading, DEFAULT_EVICTOR, default_evictor_fields, &args);
        profile.default_filter = default_evictor_read(&args, value);
    }
    if (filters.migration || evictors.migration) {
        struct value value = open_args(reading, MIGRATION_CONTROLLER, migration_fields, &args);
        const struct migration_rules *rules = migration_rules_read(&args, value);
        profile.migration_filter = filters.migration ? rules : NULL;
        profile.migration = evictors.migration ? rules : NULL;
    }
    for (enum descheduler_point point = 0; point < DESCHEDULER_POINTS; point++)
        read_extension_point(reading, &profile, point);
    return profile;
}

static void read_profiles(struct reading *reading, struct descheduler_config *config, struct value list,
                          json_t *resolved)
{
    VEC(struct deschedule_profile) profiles = { 0 };
    size_t strategies = 0;
    if (reading->koordinator)
        refuse_repeats(reading, list, "profiles");
    EACH_CHILD (item, list) {
        if (reading->koordinator && value_length(list) > 1 && !*name_of(item.value))
            decode_fail(reading->args.decoder, "profiles",
                        "a profile has no name; when there are several profiles, give each a name");
        reading->profile = item.value;
        reading->resolved = json_array_get(resolved, profiles.len);
        vec_push(profiles, read_profile(reading));
        strategies += vec_last(profiles).strategies[POINT_DESCHEDULE].len +
                      vec_last(profiles).strategies[POINT_BALANCE].len;
    }
    if (strategies == 0)
        args_warn(&reading->args, "profiles",
                  "enable no plugin that podsim can run, so nothing is evicted; enable one under "
                  "plugins.deschedule or plugins.balance");
    arena_keep(&reading->args.decoder->catalog->arena, config->profiles, profiles);
}

static void read_top(const struct reading *reading, struct descheduler_config *config, struct value top)
{
    const struct args_reading *args = &reading->args;
    config->most_in_all = args_limit(args, top, "maxNoOfPodsToEvictTotal");
    config->most_per_node = args_limit(args, top, "maxNoOfPodsToEvictPerNode");
    config->most_per_namespace = args_limit(args, top, "maxNoOfPodsToEvictPerNamespace");
    config->interval = args_duration(args, top, "deschedulingInterval", reading->koordinator ? 0 : NEVER);
    config->dry_run = args_flag(top, "dryRun", false);
    config->eviction.grace = decode_seconds(args->decoder, top, "gracePeriodSeconds", NEVER);
    config->eviction.sets_grace = config->eviction.grace != NEVER;
    config->nodes = reading->koordinator
                        ? args_selector(args, top, "nodeSelector")
                        : decode_selector_text(args->decoder, "nodeSelector", text_at(top, "nodeSelector"));
}

struct descheduler_config *descheduler_config_read(const struct component_reading *component,
                                                   struct value document)
{
    struct decoder *decoder = component->decoder;
    const char *kind = text_at(document, "kind");
    struct reading reading = { .args = { decoder, &component->policy->notes, kind },
                               .policy = component->policy,
                               .koordinator = same(kind, "DeschedulerConfiguration") };
    struct field layout = OBJECT("", reading.koordinator ? koordinator_fields : kubernetes_fields);
    struct descheduler_config *config = ARGS_NEW(&reading.args, struct descheduler_config);
    if (!reading.koordinator && !same(kind, "DeschedulerPolicy"))
        decode_fail(
            decoder, kind,
            "the kind is \"%s\"; write DeschedulerPolicy, or DeschedulerConfiguration for Koordinator", kind);
    if (!same(text_at(document, "apiVersion"), API_VERSION))
        decode_fail(decoder, "apiVersion",
                    "apiVersion is \"%s\", but podsim, like current deschedulers, reads only " API_VERSION
                    "; convert the file",
                    text_at(document, "apiVersion"));
    read_top(&reading, config, canonical(&reading, document, &layout));
    if (decoder->failed)
        return config;
    json_t *resolved = field_filter_copy(document, &layout);
    read_profiles(&reading, config, value_at(document, "profiles"), json_object_get(resolved, "profiles"));
    json_array_append_new(component->resolved, resolved);
    return config;
}
