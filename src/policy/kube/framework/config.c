#include "policy/kube/framework/config.h"

#define API_GROUP "kubescheduler.config.k8s.io/"

static const struct field entry_fields[] = { TEXT("name"), INTEGER("weight"), DROP("") };
static const struct field set_fields[] = { OBJECTS("enabled", entry_fields),
                                           OBJECTS("disabled", entry_fields), DROP("") };

const struct field extender_fields[] = {
    TEXT("urlPrefix"),
    TEXT("filterVerb"),
    TEXT("prioritizeVerb"),
    TEXT("preemptVerb"),
    TEXT("bindVerb"),
    INTEGER("weight"),
    FLAG("enableHTTPS"),
    TEXT("httpTimeout"),
    FLAG("nodeCacheCapable"),
    FLAG("ignorable"),
    OBJECTS("managedResources", FIELDS(TEXT("name"), FLAG("ignoredByScheduler"), DROP(""))),
    DROP("tlsConfig"),
};

/* clang-format off */
static const struct field point_fields[] = {
    OBJECT("multiPoint", set_fields), OBJECT("preEnqueue", set_fields), OBJECT("queueSort", set_fields),
    OBJECT("preFilter", set_fields), OBJECT("filter", set_fields), OBJECT("postFilter", set_fields),
    OBJECT("preScore", set_fields), OBJECT("score", set_fields), OBJECT("reserve", set_fields),
    OBJECT("permit", set_fields), OBJECT("preBind", set_fields), OBJECT("bind", set_fields),
    OBJECT("postBind", set_fields), DROP("placementGenerate placementScore podGroupPostFilter"),
};

static const struct field profile_fields[] = {
    TEXT("schedulerName"), INTEGER("percentageOfNodesToScore"), OBJECT("plugins", point_fields),
    OBJECTS("pluginConfig", FIELDS(TEXT("name"), ANY("args"), DROP(""))), DROP(""),
};

const struct field kube_config_fields[] = {
    OBJECTS("profiles", profile_fields), INTEGER("parallelism"), INTEGER("percentageOfNodesToScore"),
    INTEGER("podInitialBackoffSeconds"), INTEGER("podMaxBackoffSeconds"), OBJECTS("extenders", extender_fields),
    OBJECT("clientConnection", FIELDS(TEXT("qps"), INTEGER("burst"), DROP("kubeconfig acceptContentTypes contentType"))),
    DROP("apiVersion kind metadata leaderElection enableProfiling enableContentionProfiling delayCacheUntilActive"),
};
/* clang-format on */

static void read_profiles(const struct config_reading *reading, struct kube_config *config,
                          struct value document)
{
    struct decoder *decoder = reading->decoder;
    struct value list = value_at(document, "profiles");
    int32_t sample_percent = decode_integer(decoder, document, "percentageOfNodesToScore", 0, 0, 100);
    struct child items = value_children(list);
    config->profile_count = MAX(1, value_length(list));
    config->profiles = ARENA_NEW(&decoder->catalog->arena, struct profile, config->profile_count);
    for (struct profile *profile = config->profiles; profile < config->profiles + config->profile_count;
         profile++) {
        struct value value = child_advance(&items) ? items.value : (struct value){ 0 };
        const char *name = text_at(value, "schedulerName");
        if (!*name && config->profile_count > 1)
            decode_fail(
                decoder, "profiles",
                "a profile has no schedulerName; with several profiles, give each one a schedulerName");
        profile->name = catalog_intern(decoder->catalog, *name ? name : DEFAULT_SCHEDULER);
        for (const struct profile *earlier = config->profiles; earlier < profile; earlier++)
            if (earlier->name == profile->name)
                decode_fail(decoder, name, "two profiles are named %s; rename one", name);
        profile->sample_percent =
            decode_integer(decoder, value, "percentageOfNodesToScore", sample_percent, 0, 100);
        profile_merge(reading, profile, value);
    }
}

static void read_timing(struct decoder *decoder, struct kube_config *config, struct value document)
{
    const char *qps = text_at(document, "clientConnection.qps");
    int32_t first_backoff = decode_integer(decoder, document, "podInitialBackoffSeconds", 1, 1, INT32_MAX);
    config->first_backoff = first_backoff * SECOND;
    config->longest_backoff =
        decode_integer(decoder, document, "podMaxBackoffSeconds", 10, first_backoff, INT32_MAX) * SECOND;
    config->parallelism = decode_integer(decoder, document, "parallelism", 16, 1, INT32_MAX);
    config->burst = decode_integer(decoder, document, "clientConnection.burst", 0, 0, INT32_MAX);
    if (*qps && !parse_real(qps, &config->qps))
        decode_fail(decoder, "qps", "clientConnection.qps is \"%s\"; write a number", qps);
    if (config->qps < 0) /* in client-go, a negative qps means no limit */
        config->qps = 1e9;
}

struct kube_config *kube_config_read(const struct config_reading *reading, struct value document)
{
    struct decoder *decoder = reading->decoder;
    struct kube_config *config = ARENA_NEW(&decoder->catalog->arena, struct kube_config, 1);
    const char *version = text_at(document, "apiVersion");
    if (value_exists(document) && !is_one_of(version, API_GROUP "v1 " API_GROUP "v1beta3"))
        decode_fail(decoder, "apiVersion",
                    "apiVersion is \"%s\", which is not a known version of KubeSchedulerConfiguration; "
                    "write " API_GROUP "v1",
                    version);
    document = decode_strictly(decoder, document, &(struct field)OBJECT("", kube_config_fields));
    config->release = release_of(DEFAULT_VERSION);
    read_timing(decoder, config, document);
    read_profiles(reading, config, document);
    return config;
}

static void warn_of_absent_plugin(const struct kube_config *config, const char *plugin, struct notes *notes)
{
    notes_count(notes, NOTE_WARNING, "",
                "profiles enable the plugin %s, which kube-scheduler v%s lacks, so it would not start; "
                "podsim schedules without the plugin; remove it",
                plugin, version_text(config->release.version).text);
}

void kube_config_check_release(const struct kube_config *config, struct notes *notes)
{
    for (const struct profile *profile = config->profiles; profile < config->profiles + config->profile_count;
         profile++) {
        if (profile->volume_limits_plugin && !release_has(config->release, FEATURE_IN_TREE_VOLUME_LIMITS))
            warn_of_absent_plugin(config, profile->volume_limits_plugin, notes);
        if (profile->names_declared_features && !release_has(config->release, FEATURE_NODE_DECLARED_FEATURES))
            warn_of_absent_plugin(config, node_declared_features_plugin.name, notes);
        if (profile_plugin(profile, &gang_scheduling_plugin, AT_PERMIT) &&
            !release_has(config->release, FEATURE_NATIVE_GANGS))
            notes_count(notes, NOTE_GUESS, "",
                        "profiles enable GangScheduling, which Kubernetes v%s lacks; podsim schedules gangs "
                        "as v1.37 does",
                        version_text(config->release.version).text);
    }
}

void kube_config_add_tiers(struct kube_config *config, const struct tiers *tiers)
{
    config->tiers = tiers;
    for (struct profile *profile = config->profiles;
         tiers_reserve_any(tiers) && profile < config->profiles + config->profile_count; profile++) {
        EACH_BIT (point, FILTERING)
            profile->order[point].at[profile->order[point].len++] = (uint8_t)profile->plugin_count;
        profile->plugins[profile->plugin_count++] =
            (struct configured_plugin){ &tier_reservation_plugin, tiers, 0, FILTERING };
    }
}

uint32_t kube_config_profile_for(const struct kube_config *config, const struct shape *shape)
{
    sym name = routing_destination(config->routing, shape);
    for (uint32_t index = 0; index < config->profile_count; index++)
        if (config->takes_every_pod || config->profiles[index].name == name)
            return index;
    return NONE;
}

const struct configured_plugin *profile_plugin(const struct profile *profile,
                                               const struct kube_plugin *plugin, enum point point)
{
    EACH (index, profile->order[point])
        if (profile->plugins[*index].plugin == plugin)
            return &profile->plugins[*index];
    return NULL;
}

bool profile_is_builtin(const struct profile *profile)
{
    for (size_t i = 0; i < profile->plugin_count; i++)
        if (builtin_plugin(profile->plugins[i].plugin->name) != profile->plugins[i].plugin)
            return false;
    return true;
}
