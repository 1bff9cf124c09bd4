#include "run/settings.h"

#include <math.h>
#include <stdio.h>

#include "base/suggest.h"
#include "base/text.h"
#include "run/declaration.h"

/* clang-format off */
static const struct setting_type common_settings[COMMON_SETTINGS] = {
    [SET_CYCLE]               = { "scheduler.cycle",     SETTING_DURATION, 3000, 1, HOUR,
        "the time that one scheduling attempt takes" },
    [SET_SCHEDULER_QPS]       = { "scheduler.qps",       SETTING_NUMBER,     50,   1e-3, 1e9,
        "the scheduler's limit on API requests per second" },
    [SET_SCHEDULER_BURST]     = { "scheduler.burst",     SETTING_COUNT,    100,  1, 1e9,
        "the API requests that the scheduler may send in a burst, above scheduler.qps" },
    [SET_API_LATENCY]         = { "api.latency",         SETTING_DURATION, 2000, 0, HOUR,
        "the time that one API request takes" },
    [SET_CONTROLLERS_QPS]     = { "controllers.qps",     SETTING_NUMBER,     20,   1e-3, 1e9,
        "each controller's limit on API requests per second" },
    [SET_CONTROLLERS_BURST]   = { "controllers.burst",   SETTING_COUNT,    30,   1, 1e9,
        "the API requests that each controller may send in a burst, above controllers.qps" },
    [SET_CONTROLLERS_WORKERS] = { "controllers.workers", SETTING_COUNT,    5,    1, 1e6,
        "the number of workloads that one controller handles at once" },
    [SET_START_DELAY]         = { "pods.startDelay",     SETTING_DURATION, 0,    0, LONGEST,
        "the time from a pod's binding to its start; if set, it applies to every workload" },
    [SET_READY_DELAY]         = { "pods.readyDelay",     SETTING_DURATION, 0,    0, LONGEST,
        "the time from a pod's start until it is ready; if set, it applies to every workload" },
    [SET_STOP_DELAY]          = { "pods.stopDelay",      SETTING_DURATION, 0,    0, LONGEST,
        "the time from a pod's deletion until it is gone, within its grace period; if set, for every workload" },

    [SET_PERCENTAGE_OF_NODES]         = { "scheduler.percentageOfNodesToScore", SETTING_COUNT, 0, 0, 100,
        "if set, overrides percentageOfNodesToScore in every scheduler profile" },
    [SET_IGNORE_UNKNOWN_PLUGINS] = { "scheduler.ignoreUnknownPlugins",     SETTING_FLAG,  0, 0, 1,
        "warn about an unknown scheduler plugin, instead of rejecting the configuration" },
    [SET_KUBERNETES_VERSION]     = { "kubernetes.version", SETTING_VERSION, DEFAULT_VERSION, 1, LAST_VERSION,
        "the release of Kubernetes to model, in place of the one that the input shows" },
    [SET_AGEING]                 = { "tiers.ageing", SETTING_DURATION, 0, 0, LONGEST,
        "the wait that moves a pod up one priority tier; 0 turns ageing off" },
    [SET_TIES_BY_NAME]           = { "ties.byName",  SETTING_FLAG,     0, 0, 1,
        "among nodes that tie, take the first by name instead of a random one" },

    [SET_EVERY_JOB_A_GANG]    = { "gangs.everyJob",          SETTING_FLAG,     0, 0, 1,
        "treat every plain Job as a gang that needs all its pods at once" },
    [SET_CHECKPOINT_INTERVAL] = { "jobs.checkpointInterval", SETTING_DURATION, 0, 0, LONGEST,
        "how often a job saves its work, so that an eviction loses less; 0 for never" },
    [SET_RESTART_COST]        = { "jobs.restartCost",        SETTING_DURATION, 0, 0, LONGEST,
        "the time that a job needs to resume its work after an eviction" },

    [SET_FAULTY_SCHEDULER]   = { "faults.scheduler",        SETTING_NAME,     0, 0, 0,
        "the scheduler to which the faults and cures settings apply; by default, all schedulers" },
    [SET_CACHE_LAG]          = { "faults.cacheLag",         SETTING_DURATION, 0, 0, LONGEST,
        "how late the scheduler's cache receives every change" },
    [SET_MISS_NODE_CHANGES]  = { "faults.missNodeChanges",  SETTING_FLAG,     0, 0, 1,
        "the scheduler's cache keeps the first version of each node, and misses all updates" },
    [SET_ZERO_SCORES_REFUSE] = { "faults.zeroScoresRefuse", SETTING_FLAG,     0, 0, 1,
        "the scheduler treats a pod as unschedulable if every node scores 0" },
    [SET_OUTAGE_FROM]        = { "faults.outageFrom",       SETTING_DURATION, 0, 0, LONGEST,
        "when a scheduler outage starts, from the start of the run" },
    [SET_OUTAGE_FOR]         = { "faults.outageFor",        SETTING_DURATION, 0, 0, LONGEST,
        "how long the scheduler outage lasts; 0 for no outage" },
    [SET_INVALIDATE]         = { "cures.invalidate",        SETTING_FLAG,     0, 0, 1,
        "an update to a node refreshes the scheduler's cache, despite faults.missNodeChanges" },
    [SET_RESYNC]             = { "cures.resync",            SETTING_DURATION, 0, 0, LONGEST,
        "how often the scheduler reads all nodes again; 0 for never" },
    [SET_FALLBACK]           = { "cures.fallback",          SETTING_FLAG,     0, 0, 1,
        "if every node scores 0, the default scheduler profile chooses the node" },
};
/* clang-format on */

const struct setting_type *setting_type(enum setting setting)
{
    if (setting < COMMON_SETTINGS)
        return &common_settings[setting];
    enum setting position = COMMON_SETTINGS;
    for (size_t component = 0; component_declaration(component); component++)
        for (const struct setting_type *const *own = component_declaration(component)->settings; own && *own;
             own++)
            if (position++ == setting)
                return *own;
    return NULL;
}

enum setting setting_of(const struct settings *settings, const struct setting_type *type)
{
    enum setting setting = 0;
    while (setting < settings->count && settings->types[setting] != type)
        setting++;
    assert(setting < settings->count && "a component lists its settings in its declaration");
    return setting;
}

struct settings settings_default(void)
{
    struct settings settings = { 0 };
    for (enum setting setting = 0; setting_type(setting); setting++) {
        assert(setting < MOST_SETTINGS);
        settings.types[setting] = setting_type(setting);
        settings.value[setting] = setting_type(setting)->fallback;
        settings.count++;
    }
    return settings;
}

void settings_put(struct settings *settings, enum setting setting, double value, enum origin origin)
{
    if (origin < settings->origin[setting])
        return;
    settings->value[setting] = fmax(setting_type(setting)->least, fmin(value, setting_type(setting)->most));
    settings->origin[setting] = origin;
}

static const char *value_text(enum setting_unit unit, double value, struct brief *room)
{
    if (unit == SETTING_FLAG)
        return value != 0 ? "true" : "false";
    if (unit == SETTING_VERSION)
        *room = version_text((kube_version)value);
    else if (unit != SETTING_DURATION)
        snprintf(room->text, sizeof room->text, "%.15g", value);
    else if (value > 0 && value < (double)SECOND)
        snprintf(room->text, sizeof room->text, "%.15gms", value / (double)MILLISECOND);
    else
        snprintf(room->text, sizeof room->text, "%.16gs", value / (double)SECOND);
    return room->text;
}

static int parse_value(const struct setting_type *entry, const char *text, double *value, struct error *err)
{
    usec duration = 0;
    struct brief least;
    struct brief most;
    if (entry->unit == SETTING_FLAG) {
        *value = same(text, "true");
        return is_one_of(text, "true false")
                   ? 0
                   : error_set(err, "\"%s\" is not a boolean; write true or false", text);
    }
    if (entry->unit == SETTING_VERSION) {
        *value = version_parse(text);
        return *value > 0
                   ? 0
                   : error_set(err,
                               "\"%s\" is not a version of Kubernetes; write one such as 1.32 or v1.32.3",
                               text);
    }
    if (entry->unit == SETTING_DURATION && duration_parse(text, &duration, err))
        return -1;
    *value = (double)duration;
    if (entry->unit != SETTING_DURATION &&
        (!parse_real(text, value) || (entry->unit == SETTING_COUNT && *value != floor(*value))))
        return error_set(err, "\"%s\" is not a %snumber; write one such as 100", text,
                         entry->unit == SETTING_COUNT ? "whole " : "");
    if (*value < entry->least || *value > entry->most)
        return error_set(err, "%s is out of range; write a value from %s to %s", text,
                         value_text(entry->unit, entry->least, &least),
                         value_text(entry->unit, entry->most, &most));
    return 0;
}

static int parse_queue_setting(struct settings *settings, const char *key, const char *text,
                               enum origin origin, struct error *err)
{
    struct queue_setting setting;
    size_t index = 0;
    if (queue_setting_parse(key, text, &setting, err))
        return error_blame(err, text);
    while (index < settings->queue_count && !same(settings->queues[index].key, setting.key))
        index++;
    if (index == MOST_QUEUE_SETTINGS)
        return error_set(
            err, "there are more than %d queue settings; put the queues' manifests in the policy instead",
            MOST_QUEUE_SETTINGS);
    setting.origin = (int)origin;
    if (setting.origin >= settings->queues[index].origin)
        settings->queues[index] = setting;
    settings->queue_count = MAX(settings->queue_count, index + 1);
    return 0;
}

int settings_parse(struct settings *settings, const char *key, const char *text, enum origin origin,
                   struct error *err)
{
    if (starts_with(key, QUEUE_SETTING_PREFIX))
        return parse_queue_setting(settings, key, text, origin, err);
    const char *last_part = strrchr(key, '.') ? strrchr(key, '.') + 1 : key;
    struct suggestion nearest = { 0 };
    enum setting setting = 0;
    for (; setting < settings->count && !same(setting_type(setting)->key, key); setting++)
        suggestion_consider(&nearest, key, setting_type(setting)->key);
    double value = 0;
    if (setting == settings->count) {
        error_format(err, "there is no setting \"%s\"; %s`podsim policies --settings` lists them", key,
                     suggestion_text(&nearest).text);
        return error_blame(err, last_part);
    }
    if (setting_type(setting)->unit != SETTING_NAME &&
        parse_value(setting_type(setting), text, &value, err)) {
        error_prepend(err, "%s", key);
        return error_blame(err, text);
    }
    if (setting_type(setting)->unit == SETTING_NAME && origin >= settings->origin[setting])
        snprintf(settings->faulty_scheduler, sizeof settings->faulty_scheduler, "%s", text);
    settings_put(settings, setting, value, origin);
    return 0;
}

const char *setting_text(const struct settings *settings, enum setting setting, struct brief *room)
{
    enum setting_unit unit = setting_type(setting)->unit;
    return unit == SETTING_NAME ? settings->faulty_scheduler
                                : value_text(unit, settings->value[setting], room);
}

const char *setting_key(enum setting setting)
{
    return setting_type(setting)->key;
}

const char *origin_name(enum origin origin)
{
    static const char *const names[] = { "default", "trace", "policy", "--set" };
    return names[origin];
}

const char *setting_origin_name(const struct settings *settings, enum setting setting)
{
    static const char *const signs[] = { "user agent", "image", "kubelets", "wording" };
    return setting == SET_KUBERNETES_VERSION && settings->origin[setting] == FROM_TRACE
               ? signs[settings->release_sign]
               : origin_name(settings->origin[setting]);
}
