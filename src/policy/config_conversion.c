#include "policy/config_conversion.h"

#include <inttypes.h>

#include "base/text.h"

#define API_GROUP "kubescheduler.config.k8s.io/"

enum config_version {
    VERSION_POLICY_FILE,
    VERSION_V1ALPHA1,
    VERSION_V1ALPHA2,
    VERSION_V1BETA1,
    VERSION_V1BETA2
};

struct conversion {
    struct notes *notes;
    enum config_version version;
};

/* clang-format off */
/* Each current plugin, with the old plugins, predicates and priorities that it replaces, separated by
 * spaces. */
static const struct successor {
    const char *old_names, *plugin, *strategy;
} successors[] = {
    { "NodeResourcesLeastAllocated LeastRequestedPriority",             "NodeResourcesFit", "LeastAllocated" },
    { "NodeResourcesMostAllocated MostRequestedPriority",               "NodeResourcesFit", "MostAllocated" },
    { "RequestedToCapacityRatio RequestedToCapacityRatioPriority",      "NodeResourcesFit", "RequestedToCapacityRatio" },
    { "PodFitsResources",                                               "NodeResourcesFit", NULL },
    { "BalancedResourceAllocation",                                     "NodeResourcesBalancedAllocation", NULL },
    { "PodFitsHostPorts PodFitsPorts",                                  "NodePorts", NULL },
    { "HostName PodFitsHost",                                           "NodeName", NULL },
    { "MatchNodeSelector PodMatchNodeSelector NodeAffinityPriority",    "NodeAffinity", NULL },
    { "PodToleratesNodeTaints TaintTolerationPriority",                 "TaintToleration", NULL },
    { "CheckNodeUnschedulable",                                         "NodeUnschedulable", NULL },
    { "MatchInterPodAffinity InterPodAffinityPriority",                 "InterPodAffinity", NULL },
    { "EvenPodsSpread EvenPodsSpreadPriority SelectorSpread SelectorSpreadPriority ServiceSpreadingPriority "
      "DefaultPodTopologySpread",                                       "PodTopologySpread", NULL },
    { "ImageLocalityPriority",                                          "ImageLocality", NULL },
    { "CheckVolumeBinding",                                             "VolumeBinding", NULL },
    { "NoVolumeZoneConflict",                                           "VolumeZone", NULL },
    { "NoDiskConflict",                                                 "VolumeRestrictions", NULL },
    { "MaxCSIVolumeCountPred MaxEBSVolumeCount MaxGCEPDVolumeCount MaxAzureDiskVolumeCount MaxCinderVolumeCount "
      "EBSLimits GCEPDLimits AzureDiskLimits CinderLimits",             "NodeVolumeLimits", NULL },
};
/* clang-format on */

static bool is_policy_file(struct value document)
{
    const char *api_version = text_at(document, "apiVersion");
    return same(text_at(document, "kind"), "Policy") && !starts_with(api_version, "podsim/") &&
           (value_exists(value_at(document, "predicates")) ||
            value_exists(value_at(document, "priorities")) || value_exists(value_at(document, "extenders")));
}

static int version_of(struct value document)
{
    const char *api_version = text_at(document, "apiVersion");
    if (is_policy_file(document))
        return VERSION_POLICY_FILE;
    if (same(api_version, "componentconfig/v1alpha1")) /* the API group's original name */
        api_version = API_GROUP "v1alpha1";
    int index =
        same(text_at(document, "kind"), "KubeSchedulerConfiguration") && starts_with(api_version, API_GROUP)
            ? word_index("v1alpha1 v1alpha2 v1beta1 v1beta2", api_version + strlen(API_GROUP))
            : -1;
    return index < 0 ? -1 : VERSION_V1ALPHA1 + index;
}

bool needs_conversion(struct value document)
{
    return version_of(document) >= 0;
}

PRINTF_LIKE(2) static void note_step(const struct conversion *conversion, const char *format, ...)
{
    static const char *const names[] = { "Policy", "v1alpha1", "v1alpha2", "v1beta1", "v1beta2" };
    struct text step = { 0 };
    va_list args;
    va_start(args, format);
    text_vformat(&step, format, args);
    va_end(args);
    notes_count(conversion->notes, NOTE_GUESS, "", "%s scheduler configurations were converted to v1: %s",
                names[conversion->version], text_string(&step));
    text_release(&step);
}

/* Return a borrowed reference to a member of `object`, setting it to `empty` if it is absent.  This takes
 * ownership of `empty`.  A member of the wrong type is left for the field filter to reject; Jansson ignores
 * additions to it. */
static json_t *member(json_t *object, const char *key, json_t *empty)
{
    if (json_object_get(object, key))
        json_decref(empty);
    else
        json_object_set_new(object, key, empty);
    return json_object_get(object, key);
}

/* Remove a member and return it, or NULL if it is absent.  The caller owns the result. */
static json_t *take(json_t *object, const char *key)
{
    json_t *value = json_incref(json_object_get(object, key));
    json_object_del(object, key);
    return value;
}

static bool move(json_t *from, const char *old_key, json_t *to, const char *key)
{
    json_t *value = take(from, old_key);
    return value && json_object_set_new(to, key, value) == 0;
}

static const char *name_in(json_t *entry)
{
    const char *name = json_string_value(json_object_get(entry, "name"));
    return name ? name : "";
}

static json_t *entry_named(json_t *list, const char *name)
{
    for (size_t i = 0; i < json_array_size(list); i++)
        if (same(name_in(json_array_get(list, i)), name))
            return json_array_get(list, i);
    return NULL;
}

static json_t *add_entry(json_t *list, const char *name)
{
    if (!entry_named(list, name))
        json_array_append_new(list, json_pack("{ss}", "name", name));
    return entry_named(list, name);
}

/* `which` is "enabled" or "disabled". */
static json_t *list_at(json_t *profile, const char *point, const char *which)
{
    return member(member(member(profile, "plugins", json_object()), point, json_object()), which,
                  json_array());
}

static json_t *args_of(json_t *profile, const char *plugin)
{
    return member(add_entry(member(profile, "pluginConfig", json_array()), plugin), "args", json_object());
}

static const struct successor *successor_of(const char *name)
{
    for (size_t i = 0; i < ARRAY_LEN(successors); i++)
        if (is_one_of(name, successors[i].old_names))
            return &successors[i];
    return NULL;
}

/* Set the scoringStrategy of NodeResourcesFit, and move the old score plugin's arguments into it. */
static void choose_strategy(json_t *profile, json_t *entry, const char *type)
{
    json_t *strategy = member(args_of(profile, "NodeResourcesFit"), "scoringStrategy", json_object());
    json_t *old =
        json_object_get(entry_named(json_object_get(profile, "pluginConfig"), name_in(entry)), "args");
    old =
        old ? old : json_object_get(json_object_get(entry, "argument"), "requestedToCapacityRatioArguments");
    json_object_set_new(strategy, "type", json_string(type));
    move(old, "resources", strategy, "resources");
    if (json_object_get(old, "shape"))
        move(old, "shape", member(strategy, "requestedToCapacityRatio", json_object()), "shape");
}

/* Several old plugins may have one successor, which is then listed once. */
static void rename_plugins(const struct conversion *conversion, json_t *profile, json_t *list, bool enabled)
{
    for (size_t i = 0; i < json_array_size(list); i++) {
        json_t *entry = json_array_get(list, i);
        const struct successor *successor = successor_of(name_in(entry));
        if (!successor)
            continue;
        /* Disable only the default constraints: pods' own constraints still apply. */
        if (!enabled && same(successor->plugin, "PodTopologySpread")) {
            member(args_of(profile, successor->plugin), "defaultingType", json_string("List"));
            note_step(conversion, "without %s, PodTopologySpread has no default constraints", name_in(entry));
            continue;
        }
        if (conversion->version != VERSION_POLICY_FILE || successor->strategy)
            note_step(conversion, "%s became %s%s%s", name_in(entry), successor->plugin,
                      successor->strategy ? " with " : "", successor->strategy ? successor->strategy : "");
        if (enabled && successor->strategy)
            choose_strategy(profile, entry, successor->strategy);
        json_object_del(entry, "argument");
        if (entry_named(list, successor->plugin))
            json_array_remove(list, i--);
        else
            json_object_set_new(entry, "name", json_string(successor->plugin));
    }
}

static void rewrite_points(const struct conversion *conversion, json_t *profile)
{
    json_t *plugins = json_object_get(profile, "plugins");
    if (conversion->version == VERSION_V1ALPHA1 && move(plugins, "postFilter", plugins, "preScore"))
        note_step(conversion, "postFilter became preScore");
    if (conversion->version <= VERSION_V1ALPHA2 && json_object_del(plugins, "unreserve") == 0)
        note_step(conversion, "unreserve was dropped, because it is now part of reserve");
    for (void *point = json_object_iter(plugins); point; point = json_object_iter_next(plugins, point)) {
        rename_plugins(conversion, profile, json_object_get(json_object_iter_value(point), "enabled"), true);
        rename_plugins(conversion, profile, json_object_get(json_object_iter_value(point), "disabled"),
                       false);
    }
    json_t *configs = json_object_get(profile, "pluginConfig");
    for (size_t i = json_array_size(configs); i-- > 0;)
        if (successor_of(name_in(json_array_get(configs, i))))
            json_array_remove(configs, i);
}

/* Restore the old default weights.  Listing a default plugin under multiPoint changes only its weight. */
static void keep_old_weights(const struct conversion *conversion, json_t *profile)
{
    static const char *const reweighted[] = { "TaintToleration", "NodeAffinity", "InterPodAffinity",
                                              "PodTopologySpread" };
    json_t *set = json_object_get(json_object_get(profile, "plugins"), "multiPoint");
    json_t *disabled = json_object_get(set, "disabled");
    bool spread_too = conversion->version < VERSION_V1BETA1;
    for (size_t i = 0; i < ARRAY_LEN(reweighted) - !spread_too && !entry_named(disabled, "*"); i++)
        if (!entry_named(disabled, reweighted[i]))
            add_entry(list_at(profile, "multiPoint", "enabled"), reweighted[i]);
    note_step(conversion, "score plugins keep their old default weight of 1%s",
              spread_too ? "" : " (2 for PodTopologySpread)");
}

/* Convert options of the whole scheduler that now belong to a plugin. */
static void rewrite_switches(const struct conversion *conversion, json_t *config, json_t *profile)
{
    json_t *affinity_weight = json_object_get(config, "hardPodAffinitySymmetricWeight");
    json_t *provider = json_object_get(json_object_get(config, "algorithmSource"), "provider");
    if (json_is_true(json_object_get(config, "disablePreemption"))) {
        add_entry(list_at(profile, "postFilter", "disabled"), "DefaultPreemption");
        note_step(conversion, "disablePreemption disables DefaultPreemption");
    }
    if (affinity_weight) {
        json_object_set(args_of(profile, "InterPodAffinity"), "hardPodAffinityWeight", affinity_weight);
        note_step(conversion,
                  "hardPodAffinitySymmetricWeight became InterPodAffinity's hardPodAffinityWeight");
    }
    if (json_is_string(provider) && same(json_string_value(provider), "ClusterAutoscalerProvider")) {
        choose_strategy(profile, NULL, "MostAllocated");
        note_step(conversion, "ClusterAutoscalerProvider became NodeResourcesFit with MostAllocated");
    }
}

/* A list of predicates or priorities replaces the default list.  kube-scheduler always added two predicates,
 * which are the first two in `implied`. */
static void rewrite_policy_file(const struct conversion *conversion, json_t *config, json_t *profile)
{
    json_t *predicates = take(config, "predicates");
    json_t *priorities = take(config, "priorities");
    if (predicates) {
        bool general = entry_named(predicates, "GeneralPredicates");
        static const char *const implied[] = { "CheckNodeUnschedulable", "PodToleratesNodeTaints",
                                               "PodFitsResources",       "HostName",
                                               "PodFitsHostPorts",       "MatchNodeSelector" };
        for (size_t i = 0; i < (general ? ARRAY_LEN(implied) : 2); i++)
            add_entry(predicates, implied[i]);
        for (size_t i = 0; i < json_array_size(predicates); i++)
            if (!same(name_in(json_array_get(predicates, i)), "GeneralPredicates"))
                add_entry(list_at(profile, "filter", "enabled"), name_in(json_array_get(predicates, i)));
        add_entry(list_at(profile, "filter", "disabled"), "*");
        note_step(conversion, "predicates became filter plugins");
    }
    for (size_t i = 0; i < json_array_size(priorities); i++) {
        json_t *entry = json_array_get(priorities, i);
        if (json_object_get(json_object_get(entry, "argument"), "requestedToCapacityRatioArguments"))
            json_object_set_new(entry, "name", json_string("RequestedToCapacityRatioPriority"));
        else
            json_object_del(entry, "argument");
        json_array_append(list_at(profile, "score", "enabled"), entry);
    }
    if (priorities) {
        add_entry(list_at(profile, "score", "disabled"), "*");
        note_step(conversion, "priorities became score plugins");
    }
    json_decref(predicates);
    json_decref(priorities);
}

static void rewrite_extender(const struct conversion *conversion, json_t *extender)
{
    json_t *timeout = json_object_get(extender, "httpTimeout");
    json_object_del(extender, "apiVersion");
    if (move(extender, "enableHttps", extender, "enableHTTPS"))
        note_step(conversion, "enableHttps became enableHTTPS");
    if (json_is_integer(timeout)) {
        json_object_set_new(extender, "httpTimeout",
                            json_sprintf("%" PRId64 "ns", (int64_t)json_integer_value(timeout)));
        note_step(conversion, "httpTimeout was read as nanoseconds");
    }
}

static void gather_profile(const struct conversion *conversion, json_t *config, json_t *profile)
{
    static const char *const keys[] = { "schedulerName", "plugins", "pluginConfig" };
    for (size_t i = 0; i < ARRAY_LEN(keys); i++)
        if (move(config, keys[i], profile, keys[i]))
            note_step(conversion, "the top-level %s moved into a profile", keys[i]);
    if (conversion->version == VERSION_POLICY_FILE)
        rewrite_policy_file(conversion, config, profile);
}

json_t *convert_to_v1(struct decoder *decoder, struct notes *notes, struct value document)
{
    static const char *const outdated[] = {
        "algorithmSource",    "disablePreemption",       "hardPodAffinitySymmetricWeight",
        "bindTimeoutSeconds", "healthzBindAddress",      "metricsBindAddress",
        "failureDomains",     "alwaysCheckAllPredicates"
    };
    struct conversion conversion = { notes, (enum config_version)version_of(document) };
    json_t *config = field_filter_copy_whole(document);
    json_t *profiles = member(config, "profiles", json_array());
    if (value_exists(value_at(document, "algorithmSource.policy")))
        decode_fail(decoder, "algorithmSource",
                    "algorithmSource refers to a scheduler Policy file, which podsim does not open by "
                    "itself; give that file instead");
    if (json_array_size(profiles) == 0) {
        json_array_append_new(profiles, json_object());
        if (conversion.version <= VERSION_V1ALPHA1)
            gather_profile(&conversion, config, json_array_get(profiles, 0));
    }
    for (size_t i = 0; i < json_array_size(profiles); i++) {
        rewrite_points(&conversion, json_array_get(profiles, i));
        rewrite_switches(&conversion, config, json_array_get(profiles, i));
        keep_old_weights(&conversion, json_array_get(profiles, i));
    }
    for (size_t i = 0; i < json_array_size(json_object_get(config, "extenders")); i++)
        rewrite_extender(&conversion, json_array_get(json_object_get(config, "extenders"), i));
    for (size_t i = 0; i < ARRAY_LEN(outdated); i++)
        json_object_del(config, outdated[i]);
    json_object_set_new(config, "apiVersion", json_string(API_GROUP "v1"));
    json_object_set_new(config, "kind", json_string("KubeSchedulerConfiguration"));
    return config;
}
