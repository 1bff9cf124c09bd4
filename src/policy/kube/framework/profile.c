/* profile.c - upstream's rules for merging a profile's plugins with the default plugins
 *
 * The rules can surprise.  Listing TaintToleration again without a weight lowers its weight from 3 to 1.
 * Enabling NodeResourcesFit under `filter` makes it the first filter. */
#include "base/suggest.h"
#include "policy/kube/framework/config.h"
#include "policy/kube/framework/koordinator.h"

/* Real plugins that are not built into kube-scheduler. */
#define OUT_OF_TREE                                                                                          \
    "CapacityScheduling NodeResourcesAllocatable NodeResourceTopologyMatch TargetLoadPacking "               \
    "LoadVariationRiskBalancing LowRiskOverCommitment Peaks NetworkOverhead TopologicalSort "                \
    "PreemptionToleration PodState QOSSort SySched " KOORDINATOR_PLUGINS

/* Plugins of kube-scheduler whose feature gates are off by default. */
#define GATED_OFF "DeferredPodScheduling"

/* These leave every volume that has a CSI driver to NodeVolumeLimits, and all their volumes now have one. */
static const char *const in_tree_volume_limits[] = { "EBSLimits", "GCEPDLimits", "AzureDiskLimits",
                                                     "CinderLimits" };

enum { MOST_WEIGHT = 1000000 }; /* so that a node's total fits in 32 bits */

static const char *const point_keys[POINTS] = { "preEnqueue", "queueSort", "preFilter", "filter",
                                                "postFilter", "preScore",  "score",     "reserve",
                                                "permit",     "preBind",   "bind",      "postBind" };

struct merging {
    const struct config_reading *reading;
    struct profile *profile;
    size_t defaults; /* how many of the profile's plugins are defaults, which are on unless disabled */
    bool is_koordinator;
};

static bool has(const struct plugin_order *order, uint8_t plugin)
{
    return memchr(order->at, plugin, order->len);
}

static void append(struct plugin_order *order, uint8_t plugin)
{
    if (!has(order, plugin))
        order->at[order->len++] = plugin;
}

static bool disables(struct value set, const char *name)
{
    EACH_CHILD (entry, value_at(set, "disabled"))
        if (same(text_at(entry.value, "name"), name))
            return true;
    return false;
}

static bool enables_anywhere(struct value plugins, const char *name)
{
    EACH_CHILD (set, plugins)
        EACH_CHILD (entry, value_at(set.value, "enabled"))
            if (same(text_at(entry.value, "name"), name))
                return true;
    return false;
}

static int find_plugin(const struct profile *profile, const char *name)
{
    for (size_t index = 0; index < profile->plugin_count; index++)
        if (same(profile->plugins[index].plugin->name, name))
            return (int)index;
    return -1;
}

/* An optional or loaded plugin joins the profile when it is first enabled.  One slot stays free for
 * TierReservation.  Return the plugin's index, or -1. */
static int find_or_add_plugin(const struct merging *merging, const char *name)
{
    struct profile *profile = merging->profile;
    const struct kube_plugin *plugin =
        merging->is_koordinator ? koordinator_plugin(name) : builtin_plugin(name);
    int index = find_plugin(profile, name);
    EACH (loaded, merging->reading->loaded)
        plugin = same((*loaded)->name, name) ? *loaded : plugin;
    if (index >= 0 || !plugin)
        return index;
    if (profile->plugin_count + 1 >= MOST_PLUGINS) {
        decode_fail(merging->reading->decoder, name,
                    "the profile has too many plugins to add %s; enable fewer plugins", name);
        return -1;
    }
    profile->plugins[profile->plugin_count] = (struct configured_plugin){ .plugin = plugin, .weight = 1 };
    return (int)profile->plugin_count++;
}

static void report_unknown(const struct merging *merging, const char *name)
{
    struct suggestion nearest = { 0 };
    for (const struct kube_plugin *const *plugin = default_plugins; *plugin; plugin++)
        suggestion_consider(&nearest, name, (*plugin)->name);
    EACH (plugin, merging->reading->loaded)
        suggestion_consider(&nearest, name, (*plugin)->name);
    if (merging->reading->ignore_unknown_plugins || is_one_of(name, OUT_OF_TREE " " GATED_OFF))
        notes_count(merging->reading->notes, NOTE_UNMODELLED_PLUGIN, name,
                    "profile entries enable the plugin %s, which is not modelled, nor loaded with --plugin; "
                    "podsim schedules without it",
                    name);
    else
        decode_fail(merging->reading->decoder, name,
                    "kube-scheduler has no plugin \"%s\"; %sif it is your own, load it with --plugin FILE, "
                    "or run without it with --set scheduler.ignoreUnknownPlugins=true",
                    name, suggestion_text(&nearest).text);
}

/* Remember the names that only some releases accept.  Return whether the plugin has no effect in any. */
static bool note_name(struct profile *profile, const char *name)
{
    profile->names_declared_features |= same(name, node_declared_features_plugin.name);
    for (size_t i = 0; i < ARRAY_LEN(in_tree_volume_limits); i++) {
        if (same(name, in_tree_volume_limits[i])) {
            profile->volume_limits_plugin = in_tree_volume_limits[i];
            return true;
        }
    }
    return false;
}

/* `point` is POINTS for multiPoint. */
static struct plugin_order read_enabled(const struct merging *merging, struct value set, enum point point)
{
    struct decoder *decoder = merging->reading->decoder;
    struct plugin_order enabled = { 0 };
    EACH_CHILD (entry, value_at(set, "enabled")) {
        const char *name = text_at(entry.value, "name");
        if (note_name(merging->profile, name))
            continue;
        int index = find_or_add_plugin(merging, name);
        if (index < 0) {
            report_unknown(merging, name);
            continue;
        }
        struct configured_plugin *configured = &merging->profile->plugins[index];
        if (has(&enabled, (uint8_t)index))
            decode_fail(decoder, name,
                        "the plugin %s is enabled twice at one extension point; remove one entry", name);
        if (point < POINTS && !(configured->plugin->points & BIT(point)))
            decode_fail(decoder, name, "the plugin %s has no %s stage; enable it under multiPoint", name,
                        point_keys[point]);
        if (point == AT_SCORE || point == POINTS)
            configured->weight = MAX(1, decode_integer(decoder, entry.value, "weight", 1, 0, MOST_WEIGHT));
        append(&enabled, (uint8_t)index);
    }
    return enabled;
}

static struct plugin_order merge_multi_point(const struct merging *merging, struct value set)
{
    struct plugin_order merged = { 0 };
    struct plugin_order enabled = read_enabled(merging, set, POINTS);
    for (uint8_t index = 0; index < merging->defaults && !disables(set, "*"); index++)
        if (!disables(set, merging->profile->plugins[index].plugin->name))
            append(&merged, index);
    EACH (index, enabled)
        append(&merged, *index);
    return merged;
}

static void merge_point(const struct merging *merging, enum point point, struct value set,
                        const struct plugin_order *multi_point)
{
    struct profile *profile = merging->profile;
    struct plugin_order *order = &profile->order[point];
    struct plugin_order enabled = read_enabled(merging, set, point);
    struct plugin_order inherited = { 0 };
    EACH (index, *multi_point) {
        const struct kube_plugin *plugin = profile->plugins[*index].plugin;
        if ((plugin->points & BIT(point)) && !disables(set, "*") && !disables(set, plugin->name))
            append(&inherited, *index);
    }
    EACH (index, enabled)
        if (has(&inherited, *index))
            append(order, *index);
    EACH (index, inherited)
        append(order, *index);
    EACH (index, enabled)
        append(order, *index);
    EACH (index, *order)
        profile->plugins[*index].points |= BIT(point);
}

static void configure_plugin(const struct merging *merging, struct configured_plugin *configured,
                             struct value plugin_config)
{
    struct decoder *decoder = merging->reading->decoder;
    const struct kube_plugin *plugin = configured->plugin;
    struct value args = { 0 };
    size_t entries = 0;
    EACH_CHILD (entry, plugin_config) {
        if (same(text_at(entry.value, "name"), plugin->name)) {
            args = value_at(entry.value, "args");
            entries++;
        }
    }
    if (entries > 1)
        decode_fail(decoder, plugin->name, "pluginConfig has two entries for %s; merge them", plugin->name);
    if (!plugin->configure && value_length(args))
        notes_count(merging->reading->notes, NOTE_WARNING, "",
                    "profiles give arguments to the plugin %s; podsim does not model those arguments, and "
                    "ignores them",
                    plugin->name);
    struct decoder inner;
    decoder_init(&inner, decoder->catalog, decoder->err);
    inner.failed = decoder->failed;
    if (plugin->arg_fields)
        args = decode_strictly(&inner, args, &(struct field)OBJECT(plugin->name, plugin->arg_fields));
    if (plugin->configure)
        configured->args = plugin->configure(&inner, args);
    decoder->failed = inner.failed;
    decoder_release(&inner);
}

static void check_stages(struct decoder *decoder, const struct configured_plugin *configured)
{
    const struct kube_plugin *plugin = configured->plugin;
    if (plugin->needs_pre_filter && (configured->points & FILTERING) == BIT(AT_FILTER))
        decode_fail(decoder, "filter",
                    "%s is enabled under filter without its preFilter, so kube-scheduler would fail every "
                    "cycle; enable it under preFilter too",
                    plugin->name);
    if (plugin->needs_pre_score && (configured->points & SCORING) == BIT(AT_SCORE))
        decode_fail(decoder, "score",
                    "%s is enabled under score without its preScore, so kube-scheduler would fail every "
                    "cycle; enable it under preScore too",
                    plugin->name);
}

void profile_merge(const struct config_reading *reading, struct profile *profile, struct value value)
{
    struct merging merging = { reading, profile, 0, is_koordinator_profile(value) };
    struct value plugins = value_at(value, "plugins");
    for (const struct kube_plugin *const *plugin = default_plugins; *plugin; plugin++)
        profile->plugins[profile->plugin_count++] =
            (struct configured_plugin){ .plugin = *plugin, .weight = (*plugin)->weight };
    merging.defaults = profile->plugin_count;
    struct plugin_order multi_point = merge_multi_point(&merging, value_at(plugins, "multiPoint"));
    for (enum point point = 0; point < POINTS; point++) {
        struct value set = value_at(plugins, point_keys[point]);
        merge_point(&merging, point, set, &multi_point);
        bool replaced = value_length(value_at(set, "enabled")) ||
                        value_length(value_at(plugins, "multiPoint.enabled")) > multi_point.len;
        if ((point == AT_QUEUE_SORT || point == AT_BIND) && profile->order[point].len == 0 && !replaced)
            decode_fail(reading->decoder, "disabled", "the profile has no %s plugin; enable %s",
                        point_keys[point], point == AT_BIND ? "DefaultBinder" : "PrioritySort");
    }
    notes_add(reading->notes, NOTE_WARNING, profile->order[AT_QUEUE_SORT].len > 1, "",
              "profiles have two queueSort plugins, which kube-scheduler would refuse; podsim runs them "
              "anyway; disable PrioritySort");
    for (size_t index = 0; index < profile->plugin_count; index++) {
        configure_plugin(&merging, &profile->plugins[index], value_at(value, "pluginConfig"));
        check_stages(reading->decoder, &profile->plugins[index]);
    }
    EACH (index, profile->order[AT_SCORE])
        profile->packs_gpus |= profile->plugins[*index].plugin->packs_gpus;
    notes_add(reading->notes, NOTE_WARNING,
              profile->packs_gpus && reading->decoder->catalog->gpus.resource == NONE, "",
              "profiles score by GPUs, but the input has no GPUs, so those scores can use only CPU; check "
              "the input or choose another policy");
    if (merging.is_koordinator)
        note_koordinator_arguments(reading->notes, value);
    EACH_CHILD (entry, value_at(value, "pluginConfig"))
        if (find_plugin(profile, text_at(entry.value, "name")) < 0 &&
            !enables_anywhere(plugins, text_at(entry.value, "name")))
            notes_count(reading->notes, NOTE_WARNING, "",
                        "pluginConfig entries are for %s, which is not among the profile's plugins, so "
                        "podsim ignores them; check the name, or enable the plugin",
                        text_at(entry.value, "name"));
}
