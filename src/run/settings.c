#include "run/settings.h"

#include <math.h>
#include <stdio.h>

#include "base/suggest.h"
#include "base/text.h"

enum type { DURATION, RATE, COUNT, FLAG, NAME };

/* clang-format off */
static const struct entry {
    const char *key;
    enum type type;
    double fallback, least, most;
    const char *help;
} entries[SETTINGS] = {
    [SET_CYCLE]               = { "scheduler.cycle",     DURATION, 3000, 1, HOUR,    "the time that one scheduling attempt takes" },
    [SET_SCHEDULER_QPS]       = { "scheduler.qps",       RATE,     50,   1e-3, 1e9,  "the scheduler's requests a second" },
    [SET_SCHEDULER_BURST]     = { "scheduler.burst",     COUNT,    100,  1, 1e9,     "the scheduler's requests before that limit bites" },
    [SET_API_LATENCY]         = { "api.latency",         DURATION, 2000, 0, HOUR,    "the time that one API request takes" },
    [SET_CONTROLLERS_QPS]     = { "controllers.qps",     RATE,     20,   1e-3, 1e9,  "each controller's requests a second" },
    [SET_CONTROLLERS_BURST]   = { "controllers.burst",   COUNT,    30,   1, 1e9,     "each controller's requests before that limit bites" },
    [SET_CONTROLLERS_WORKERS] = { "controllers.workers", COUNT,    5,    1, 1e6,     "workloads that a controller handles at once" },
    [SET_START_DELAY]         = { "pods.startDelay",     DURATION, 0,    0, LONGEST, "from a pod's binding to its start" },
    [SET_STOP_DELAY]          = { "pods.stopDelay",      DURATION, 0,    0, LONGEST, "from its deletion to its end, within its grace period" },

    [SET_SAMPLE_PERCENT]         = { "scheduler.percentageOfNodesToScore", COUNT, 0, 0, 100, "overrides every profile's" },
    [SET_IGNORE_UNKNOWN_PLUGINS] = { "scheduler.ignoreUnknownPlugins",     FLAG,  0, 0, 1,   "warn of an unknown plugin, and go on" },
    [SET_AGEING]                 = { "tiers.ageing", DURATION, 0, 0, LONGEST, "the wait that lifts a pod by one tier; 0 for none" },
    [SET_TIES_BY_NAME]           = { "ties.byName",  FLAG,     0, 0, 1,       "of equal nodes take the first by name, whatever the seed" },
    [SET_EXTENDER_LATENCY]       = { "extenders.latency", DURATION, 2000, 1, HOUR, "the time that one call to an extender takes" },
    [SET_SKIP_EXTENDERS]         = { "extenders.skip",    FLAG,     0,    0, 1,    "warn of extenders, and call none" },

    [SET_DESCHEDULER_INTERVAL] = { "descheduler.interval", DURATION, 2 * MINUTE, 0, LONGEST, "from one pass to the next; 0 for one pass; Koordinator's file states its own" },
    [SET_DESCHEDULER_START]    = { "descheduler.start",    DURATION, 0,          0, LONGEST, "when it makes its first pass" },
    [SET_DESCHEDULER_SETTLE]   = { "descheduler.settle",   DURATION, HOUR,       0, LONGEST, "without --until, how long it goes on after the trace's own work; 0 for a log" },
    [SET_SPREAD_RESERVATIONS]  = { "descheduler.spreadReservations", FLAG, 0,    0, 1,       "default spreading takes a Reservation for a replica" },

    [SET_EVERY_JOB_A_GANG]    = { "gangs.everyJob",          FLAG,     0, 0, 1,       "a plain Job is a gang of all its pods, not of one" },
    [SET_CHECKPOINT_INTERVAL] = { "jobs.checkpointInterval", DURATION, 0, 0, LONGEST, "how often work is saved against an eviction; 0 for never" },
    [SET_RESTART_COST]        = { "jobs.restartCost",        DURATION, 0, 0, LONGEST, "the time that work takes to resume after one" },
    [SET_SCAN_INTERVAL]      = { "autoscaler.scanInterval",                  DURATION, 10 * SECOND, SECOND, LONGEST, "how often it looks at the cluster" },
    [SET_BOOT_DELAY]         = { "autoscaler.bootDelay",                     DURATION, 3 * MINUTE,  0, LONGEST, "from ordering a node to its joining" },
    [SET_UNDERUSED_BELOW]    = { "autoscaler.scaleDownUtilizationThreshold", RATE,     0.5,         0, 1,       "the share of a node below which it may go" },
    [SET_UNNEEDED_TIME]      = { "autoscaler.scaleDownUnneededTime",         DURATION, 10 * MINUTE, 0, LONGEST, "how long a node is unneeded before it goes" },
    [SET_DELAY_AFTER_ADD]    = { "autoscaler.scaleDownDelayAfterAdd",        DURATION, 10 * MINUTE, 0, LONGEST, "how long no node goes after one is ordered" },
    [SET_EMPTY_BULK]         = { "autoscaler.maxEmptyBulkDelete",            COUNT,    10,          1, 1e6,     "the empty nodes that go in one scan" },
    [SET_SKIP_SYSTEM_PODS]   = { "autoscaler.skipNodesWithSystemPods",       FLAG,     1,           0, 1,       "a kube-system pod without a budget keeps its node" },
    [SET_SKIP_LOCAL_STORAGE] = { "autoscaler.skipNodesWithLocalStorage",     FLAG,     1,           0, 1,       "a pod with an emptyDir or hostPath keeps its node" },

    [SET_VOLCANO_PERIOD] = { "volcano.period", DURATION, SECOND, MILLISECOND, LONGEST, "from the end of one session to the start of the next" },

    [SET_DEFAULT_ESTIMATE] = { "backfill.defaultEstimate", DURATION, 24 * HOUR, 0, LONGEST, "what it expects of a job that states no time limit" },
    [SET_RUN_TIME_FACTOR]  = { "backfill.runTimeFactor",   RATE,     0,         0, 1e6,     "estimate by this times the true run time instead; 1 is exact" },

    [SET_FAULTY_SCHEDULER]   = { "faults.scheduler",        NAME,     0, 0, 0,       "the scheduler that faults and cures apply to; else all" },
    [SET_CACHE_LAG]          = { "faults.cacheLag",         DURATION, 0, 0, LONGEST, "how late its cache sees every change" },
    [SET_MISS_NODE_CHANGES]  = { "faults.missNodeChanges",  FLAG,     0, 0, 1,       "its cache keeps each node as it first saw it" },
    [SET_ZERO_SCORES_REFUSE] = { "faults.zeroScoresRefuse", FLAG,     0, 0, 1,       "it takes a score of 0 everywhere for no node" },
    [SET_OUTAGE_FROM]        = { "faults.outageFrom",       DURATION, 0, 0, LONGEST, "when it stops scheduling" },
    [SET_OUTAGE_FOR]         = { "faults.outageFor",        DURATION, 0, 0, LONGEST, "for how long" },
    [SET_INVALIDATE]         = { "cures.invalidate",        FLAG,     0, 0, 1,       "a node's change refreshes its cache at once" },
    [SET_RESYNC]             = { "cures.resync",            DURATION, 0, 0, LONGEST, "the period at which it reads all nodes again; 0 for never" },
    [SET_FALLBACK]           = { "cures.fallback",          FLAG,     0, 0, 1,       "when every score is 0, the default profile decides" },
};
/* clang-format on */

struct settings settings_default(void)
{
    struct settings settings = { 0 };
    for (enum setting setting = 0; setting < SETTINGS; setting++)
        settings.value[setting] = entries[setting].fallback;
    return settings;
}

void settings_put(struct settings *settings, enum setting setting, double value, enum origin origin)
{
    if (origin < settings->origin[setting])
        return;
    settings->value[setting] = fmax(entries[setting].least, fmin(value, entries[setting].most));
    settings->origin[setting] = origin;
}

static const char *value_text(enum type type, double value, struct brief *room)
{
    if (type == FLAG)
        return value != 0 ? "true" : "false";
    if (type != DURATION)
        snprintf(room->text, sizeof room->text, "%.15g", value);
    else if (value > 0 && value < (double)SECOND)
        snprintf(room->text, sizeof room->text, "%.15gms", value / (double)MILLISECOND);
    else
        snprintf(room->text, sizeof room->text, "%.16gs", value / (double)SECOND);
    return room->text;
}

static int parse_value(const struct entry *entry, const char *text, double *value, struct error *err)
{
    usec duration = 0;
    struct brief least;
    struct brief most;
    if (entry->type == FLAG) {
        *value = same(text, "true");
        return is_one_of(text, "true false")
                   ? 0
                   : error_set(err, "\"%s\" is not a flag; write true or false", text);
    }
    if (entry->type == DURATION && duration_parse(text, &duration, err))
        return -1;
    *value = (double)duration;
    if (entry->type != DURATION &&
        (!parse_real(text, value) || (entry->type == COUNT && *value != floor(*value))))
        return error_set(err, "\"%s\" is not a %snumber; write one such as 100", text,
                         entry->type == COUNT ? "whole " : "");
    if (*value < entry->least || *value > entry->most)
        return error_set(err, "%s is out of range; write from %s to %s", text,
                         value_text(entry->type, entry->least, &least),
                         value_text(entry->type, entry->most, &most));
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
        return error_set(err, "there are over %d settings of queues; put the queues' manifests in the policy",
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
    for (; setting < SETTINGS && !same(entries[setting].key, key); setting++)
        suggestion_consider(&nearest, key, entries[setting].key);
    double value = 0;
    if (setting == SETTINGS) {
        error_format(err, "there is no setting \"%s\"; %s`podsim policies --settings` lists them", key,
                     suggestion_text(&nearest).text);
        return error_blame(err, last_part);
    }
    if (entries[setting].type != NAME && parse_value(&entries[setting], text, &value, err)) {
        error_prepend(err, "%s", key);
        return error_blame(err, text);
    }
    if (entries[setting].type == NAME && origin >= settings->origin[setting])
        snprintf(settings->faulty_scheduler, sizeof settings->faulty_scheduler, "%s", text);
    settings_put(settings, setting, value, origin);
    return 0;
}

const char *setting_text(const struct settings *settings, enum setting setting, struct brief *room)
{
    enum type type = entries[setting].type;
    return type == NAME ? settings->faulty_scheduler : value_text(type, settings->value[setting], room);
}

const char *setting_key(enum setting setting)
{
    return entries[setting].key;
}

const char *setting_help(enum setting setting)
{
    return entries[setting].help;
}

const char *origin_name(enum origin origin)
{
    static const char *const names[] = { "default", "trace", "policy", "--set" };
    return names[origin];
}
