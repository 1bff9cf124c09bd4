#include "policy/volcano/conf.h"

#include <ctype.h>

#include "base/suggest.h"
#include "policy/component/policy.h"
#include "policy/volcano/plugins/loaded.h"
#include "policy/volcano/registry.h"

/* Actions that some release of Volcano has, but that podsim does not model. */
#define OTHER_ACTIONS "shuffle elect reserve"

/* Switches of functions that none of the modelled plugins has. */
#define OTHER_SWITCHES                                                                                       \
    "enableBestNode enableTargetJob enableReservedNodes enabledVictim enableNamespaceOrder "                 \
    "EnabledClusterOrder"

static const char *const switches[ASK_VALID] = {
    [ASK_JOB_ORDER] = "enableJobOrder",
    [ASK_TASK_ORDER] = "enableTaskOrder",
    [ASK_QUEUE_ORDER] = "enableQueueOrder",
    [ASK_READY] = "enableJobReady",
    [ASK_PIPELINED] = "enableJobPipelined",
    [ASK_ENQUEUEABLE] = "enableJobEnqueued",
    [ASK_STARVING] = "enableJobStarving",
    [ASK_PREEMPTABLE] = "enablePreemptable",
    [ASK_RECLAIMABLE] = "enableReclaimable",
    [ASK_PREEMPTIVE] = "enablePreemptive",
    [ASK_OVERUSED] = "enabledOverused",
    [ASK_ALLOCATABLE] = "enabledAllocatable",
    [ASK_FILTERS] = "enablePredicate",
    [ASK_SCORES] = "enableNodeOrder",
    [ASK_HYPER_NODE_SCORES] = "enabledHyperNodeOrder",
    [ASK_HYPER_NODE_TIERS] = "enabledHyperNodeGradient",
    [ASK_SUBGROUP_ORDER] = "enabledSubJobOrder",
    [ASK_SUBGROUP_READY] = "enabledSubJobReady",
    [ASK_SUBGROUP_PIPELINED] = "enabledSubJobPipelined",
};

struct reading {
    const struct policy *policy;
    struct decoder *decoder;
    struct notes *notes;
    VEC(const struct volcano_action *) actions;
    VEC(struct volcano_entry) entries;
};

bool volcano_conf_recognises(struct value document)
{
    struct child tier = value_children(value_at(document, "tiers"));
    return !value_exists(value_at(document, "kind")) &&
           (value_exists(value_at(document, "actions")) ||
            (child_advance(&tier) && value_exists(value_at(tier.value, "plugins"))));
}

static void fail_unknown_action(struct reading *reading, const char *name)
{
    struct suggestion nearest = { 0 };
    struct text known = { 0 };
    for (const struct volcano_action *const *action = volcano_actions; *action; action++) {
        const char *separator = action[1] ? ", " : " and ";
        suggestion_consider(&nearest, name, (*action)->name);
        text_format(&known, "%s%s", known.len ? separator : "", (*action)->name);
    }
    decode_fail(reading->decoder, *name ? name : "actions",
                "Volcano has no action \"%s\", and would reject the file; %swrite some of %s, with commas "
                "between them",
                name, suggestion_text(&nearest).text, text_string(&known));
    text_release(&known);
}

static void add_action(struct reading *reading, const char *name)
{
    for (const struct volcano_action *const *action = volcano_actions; *action; action++) {
        if (same((*action)->name, name)) {
            vec_push(reading->actions, *action);
            return;
        }
    }
    if (is_one_of(name, OTHER_ACTIONS))
        notes_count(reading->notes, NOTE_UNMODELLED_PLUGIN, name,
                    "configurations run Volcano's action %s, which is not modelled; podsim skips it", name);
    else
        fail_unknown_action(reading, name);
}

static void read_actions(struct reading *reading, struct value list)
{
    if (value_type(list) != VALUE_TEXT)
        decode_fail(
            reading->decoder, "actions",
            "Volcano needs its actions as one string; write actions: \"enqueue, allocate, backfill\"");
    char *copy = mem_string(value_text(list));
    for (char *rest = copy; rest;) {
        char *name = strsep(&rest, ",");
        while (isspace((unsigned char)*name))
            name++;
        for (size_t end = strlen(name); end > 0 && isspace((unsigned char)name[end - 1]); end--)
            name[end - 1] = '\0';
        add_action(reading, name);
    }
    free(copy);
}

static uint64_t functions_of(const struct volcano_plugin *plugin)
{
    const bool has[VOLCANO_FUNCTIONS] = {
        [ASK_JOB_ORDER] = plugin->job_order,
        [ASK_TASK_ORDER] = plugin->task_order,
        [ASK_QUEUE_ORDER] = plugin->queue_order,
        [ASK_READY] = plugin->ready,
        [ASK_PIPELINED] = plugin->pipelined,
        [ASK_ENQUEUEABLE] = plugin->enqueueable,
        [ASK_STARVING] = plugin->starving,
        [ASK_PREEMPTABLE] = plugin->preemptable,
        [ASK_RECLAIMABLE] = plugin->reclaimable,
        [ASK_PREEMPTIVE] = plugin->preemptive,
        [ASK_OVERUSED] = plugin->overused,
        [ASK_ALLOCATABLE] = plugin->allocatable,
        [ASK_FILTERS] = plugin->add_filters,
        [ASK_SCORES] = plugin->add_scores || plugin->score_nodes_by_network,
        [ASK_HYPER_NODE_SCORES] = plugin->score_hyper_nodes,
        [ASK_HYPER_NODE_TIERS] = plugin->keeps_to_tiers,
        [ASK_SUBGROUP_ORDER] = plugin->subgroup_order,
        [ASK_SUBGROUP_READY] = plugin->subgroup_ready,
        [ASK_SUBGROUP_PIPELINED] = plugin->subgroup_pipelined,
        [ASK_VALID] = plugin->valid,
        [ASK_GANG_PREEMPTABLE] = plugin->gang_preemptable,
        [ASK_GANG_RECLAIMABLE] = plugin->gang_reclaimable,
    };
    uint64_t functions = 0;
    for (size_t function = 0; function < VOLCANO_FUNCTIONS; function++)
        functions |= has[function] ? BIT(function) : 0;
    return functions;
}

static void read_switch(struct reading *reading, struct volcano_entry *entry, const char *key,
                        struct value value)
{
    struct suggestion nearest = { 0 };
    size_t function = 0;
    suggestion_consider(&nearest, key, "enableHierarchy");
    for (; function < ARRAY_LEN(switches) && !same(switches[function], key); function++)
        suggestion_consider(&nearest, key, switches[function]);
    if (function == ARRAY_LEN(switches) && !same(key, "enableHierarchy"))
        notes_count(reading->notes, NOTE_WARNING, entry->plugin->name,
                    "plugins have the key %s, which Volcano v1.15 ignores%s%s", key,
                    nearest.word ? "; the nearest key that it reads is " : "",
                    nearest.word ? nearest.word : "");
    else if (value_exists(value) && value_type(value) != VALUE_FLAG)
        decode_fail(reading->decoder, key, "%s is not a boolean; write true or false, without quotes", key);
    else if (function == ARRAY_LEN(switches))
        entry->hierarchical = value_flag(value);
    else if (value_exists(value) && !value_flag(value))
        entry->functions &= ~BIT(function);
}

static const struct volcano_plugin *find_plugin(struct reading *reading, const char *name)
{
    struct suggestion nearest = { 0 };
    for (const struct volcano_plugin *const *plugin = volcano_plugins; *plugin; plugin++) {
        if (same((*plugin)->name, name))
            return *plugin;
        suggestion_consider(&nearest, name, (*plugin)->name);
    }
    if (!*name)
        decode_fail(reading->decoder, "plugins", "a plugin has no name; write each as - name: gang");
    notes_count(reading->notes, NOTE_UNMODELLED_PLUGIN, name,
                "tiers hold Volcano's plugin %s, which is not modelled and is skipped%s%s%s", name,
                nearest.word ? "; did you mean " : "", nearest.word ? nearest.word : "",
                nearest.word ? "?" : "");
    return NULL;
}

static void check_conflicts(struct reading *reading, const struct volcano_entry *entry)
{
    EACH (earlier, reading->entries) {
        const struct volcano_entry *drf = earlier->plugin == &volcano_drf ? earlier : entry;
        const struct volcano_entry *other = drf == entry ? earlier : entry;
        if (same(earlier->plugin->name, entry->plugin->name))
            decode_fail(reading->decoder, entry->plugin->name, "the plugin %s is listed twice; remove one",
                        entry->plugin->name);
        if (drf->plugin == &volcano_drf && drf->hierarchical && other->plugin == &volcano_proportion &&
            drf->tier == other->tier)
            decode_fail(
                reading->decoder, "enableHierarchy",
                "drf with enableHierarchy and proportion are in one tier, which Volcano rejects; remove one");
    }
}

/* The entry's `plugin` is NULL if no plugin has that name. */
static struct volcano_entry configure_plugin(struct reading *reading, const char *name, struct value map)
{
    const struct plugin_hooks *loaded = policy_hooks(reading->policy, name);
    if (value_exists(map) && value_type(map) != VALUE_OBJECT)
        decode_fail(reading->decoder, "arguments",
                    "the arguments of %s have the wrong form; write keys and values", name);
    if (loaded)
        return loaded_entry(reading->decoder, loaded, map);
    struct volcano_entry entry = { .plugin = find_plugin(reading, name) };
    struct arguments arguments = { reading->decoder, reading->notes, name, map, { 0 } };
    if (entry.plugin) {
        entry.args = entry.plugin->configure ? entry.plugin->configure(&arguments) : NULL;
        arguments_finish(&arguments);
    }
    return entry;
}

static void read_plugin(struct reading *reading, size_t tier, struct value value)
{
    struct volcano_entry entry =
        configure_plugin(reading, text_at(value, "name"), value_at(value, "arguments"));
    if (!entry.plugin)
        return;
    entry.tier = tier;
    entry.functions = functions_of(entry.plugin);
    EACH_CHILD (field, value)
        if (!is_one_of(field.key, "name arguments " OTHER_SWITCHES))
            read_switch(reading, &entry, field.key, field.value);
    entry.functions &= entry.hierarchical ? UINT64_MAX : ~entry.plugin->needs_hierarchy;
    check_conflicts(reading, &entry);
    vec_push(reading->entries, entry);
}

static void read_tiers(struct reading *reading, struct value tiers)
{
    size_t count = 0;
    bool well_formed = !value_exists(tiers) || value_type(tiers) == VALUE_LIST;
    EACH_CHILD (tier, tiers) {
        well_formed &= value_type(value_at(tier.value, "plugins")) == VALUE_LIST;
        EACH_CHILD (plugin, value_at(tier.value, "plugins"))
            read_plugin(reading, count, plugin.value);
        count++;
    }
    if (!well_formed)
        decode_fail(reading->decoder, "tiers",
                    "tiers has the wrong form; write a list in which each item has a list of plugins");
}

static void warn_of_unmodelled_keys(struct reading *reading, struct value document)
{
    EACH_CHILD (field, document)
        if (!is_one_of(field.key, "actions tiers configurations metrics"))
            notes_count(reading->notes, NOTE_WARNING, field.key,
                        "keys of Volcano's configuration are unknown to v1.15, and are ignored; check their "
                        "spelling");
}

/* predicateErrorCacheEnable and maxDomains are read only so that they raise no warning.  Each limits the work
 * of one session, and later sessions make up for it. */
static void read_action_arguments(struct reading *reading, struct value action, struct volcano_conf *conf)
{
    const char *name = text_at(action, "name");
    struct arguments arguments = {
        reading->decoder, reading->notes, name, value_at(action, "arguments"), { 0 }
    };
    argument_flag(&arguments, "predicateErrorCacheEnable", true);
    if (same(name, "preempt") && argument_flag(&arguments, "enableTopologyAwarePreemption", false))
        notes_count_unmodelled(reading->notes, "enableTopologyAwarePreemption", name,
                               "configurations let Volcano preempt to satisfy pod affinity and spreading, "
                               "which podsim does not model; remove the argument");
    if (is_one_of(name, "gangpreempt gangreclaim")) {
        argument_integer(&arguments, "maxDomains", 0);
        *(same(name, "gangpreempt") ? &conf->gangpreempt_breaks_gangs : &conf->gangreclaim_breaks_gangs) =
            argument_flag(&arguments, "allowWholeBundle", true);
    }
    arguments_finish(&arguments);
}

struct volcano_conf volcano_conf_read(const struct component_reading *source, struct value document)
{
    struct decoder *decoder = source->decoder;
    struct reading reading = { .policy = source->policy,
                               .decoder = decoder,
                               .notes = &source->policy->notes };
    struct volcano_conf conf = { .gangpreempt_breaks_gangs = true, .gangreclaim_breaks_gangs = true };
    struct profile_builder builder;
    read_actions(&reading, value_at(document, "actions"));
    read_tiers(&reading, value_at(document, "tiers"));
    warn_of_unmodelled_keys(&reading, document);
    EACH_CHILD (action, value_at(document, "configurations"))
        read_action_arguments(&reading, action.value, &conf);
    arena_keep(&decoder->catalog->arena, conf.actions, reading.actions);
    arena_keep(&decoder->catalog->arena, conf.entries, reading.entries);
    EACH (action, conf.actions) {
        conf.enqueues |= *action == &volcano_enqueue_action;
        conf.preempts |= *action == &volcano_preempt_action;
    }
    profile_builder_begin(&builder, decoder);
    EACH (entry, conf.entries) {
        conf.nests_queues |= entry->plugin == &volcano_capacity && entry->hierarchical;
        conf.keeps_to_tiers |= (entry->functions & BIT(ASK_HYPER_NODE_TIERS)) != 0;
        if ((entry->functions & BIT(ASK_FILTERS)) && !decoder->failed)
            entry->plugin->add_filters(&builder, entry->args);
        if ((entry->functions & BIT(ASK_SCORES)) && entry->plugin->add_scores && !decoder->failed)
            entry->plugin->add_scores(&builder, entry->args);
    }
    conf.nodes = profile_builder_finish(&builder);
    decoder->failed |= builder.decoder.failed;
    return conf;
}
