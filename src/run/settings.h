/* settings.h - the values that `--set` and a Policy's `settings` name, and where each came from */
#ifndef RUN_SETTINGS_H
#define RUN_SETTINGS_H

#include "base/duration.h"
#include "run/queue_setting.h"

enum setting {
    /* What the control plane costs. */
    SET_CYCLE,
    SET_SCHEDULER_QPS,
    SET_SCHEDULER_BURST,
    SET_API_LATENCY,
    SET_CONTROLLERS_QPS,
    SET_CONTROLLERS_BURST,
    SET_CONTROLLERS_WORKERS,
    SET_START_DELAY,
    SET_STOP_DELAY,
    COST_SETTINGS,

    SET_SAMPLE_PERCENT = COST_SETTINGS,
    SET_IGNORE_UNKNOWN_PLUGINS,
    SET_AGEING,
    SET_TIES_BY_NAME,
    SET_EXTENDER_LATENCY,
    SET_SKIP_EXTENDERS,

    SET_DESCHEDULER_INTERVAL,
    SET_DESCHEDULER_START,
    SET_DESCHEDULER_SETTLE,
    SET_SPREAD_RESERVATIONS,

    SET_EVERY_JOB_A_GANG,
    SET_CHECKPOINT_INTERVAL,
    SET_RESTART_COST,
    SET_VOLCANO_PERIOD,
    SET_DEFAULT_ESTIMATE,
    SET_RUN_TIME_FACTOR,
    SET_SCAN_INTERVAL,
    SET_BOOT_DELAY,
    SET_UNDERUSED_BELOW,
    SET_UNNEEDED_TIME,
    SET_DELAY_AFTER_ADD,
    SET_EMPTY_BULK,
    SET_SKIP_SYSTEM_PODS,
    SET_SKIP_LOCAL_STORAGE,

    SET_FAULTY_SCHEDULER,
    SET_CACHE_LAG,
    SET_MISS_NODE_CHANGES,
    SET_ZERO_SCORES_REFUSE,
    SET_OUTAGE_FROM,
    SET_OUTAGE_FOR,
    SET_INVALIDATE,
    SET_RESYNC,
    SET_FALLBACK,
    SETTINGS
};

/* A later origin overrides an earlier one. */
enum origin { FROM_DEFAULT, FROM_TRACE, FROM_POLICY, FROM_COMMAND_LINE };

enum { MOST_QUEUE_SETTINGS = 64 };

struct settings {
    double value[SETTINGS]; /* microseconds for a duration, 0 or 1 for a flag */
    enum origin origin[SETTINGS];
    char faulty_scheduler[256]; /* the one setting that is text; empty for every scheduler */
    struct queue_setting queues[MOST_QUEUE_SETTINGS];
    size_t queue_count;
};

struct settings settings_default(void);

/* Neither has any effect on a value from a later origin. */
void settings_put(struct settings *settings, enum setting setting, double value, enum origin origin);
int settings_parse(struct settings *settings, const char *key, const char *text, enum origin origin,
                   struct error *err);

const char *setting_key(enum setting setting);
const char *setting_help(enum setting setting);
const char *origin_name(enum origin origin);

/* As settings_parse reads it, without loss; `room` may hold the result. */
const char *setting_text(const struct settings *settings, enum setting setting, struct brief *room);

static inline usec setting_duration(const struct settings *settings, enum setting setting)
{
    return (usec)settings->value[setting];
}

/* `fallback` unless somebody has set it. */
static inline int32_t setting_or(const struct settings *settings, enum setting setting, int32_t fallback)
{
    return settings->origin[setting] == FROM_DEFAULT ? fallback : (int32_t)settings->value[setting];
}

static inline bool setting_flag(const struct settings *settings, enum setting setting)
{
    return settings->value[setting] != 0;
}

#endif
