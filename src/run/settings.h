/* settings.h - the settings that `--set` and a Policy's `settings` can change, and where each value came
 * from */
#ifndef RUN_SETTINGS_H
#define RUN_SETTINGS_H

#include "base/duration.h"
#include "model/release.h"
#include "run/queue_setting.h"

enum setting_unit {
    SETTING_DURATION,
    SETTING_NUMBER,
    SETTING_COUNT,
    SETTING_FLAG,
    SETTING_NAME,
    SETTING_VERSION
};

/* Values are microseconds for a duration, and 0 or 1 for a flag.  Only faults.scheduler may be a name. */
struct setting_type {
    const char *key;
    enum setting_unit unit;
    double fallback, least, most;
    const char *help;
};

/* The settings that the engine reads, or that several schedulers share.  A component declares its own. */
enum setting {
    /* Timing assumptions: how long the control plane takes. */
    SET_CYCLE,
    SET_SCHEDULER_QPS,
    SET_SCHEDULER_BURST,
    SET_API_LATENCY,
    SET_CONTROLLERS_QPS,
    SET_CONTROLLERS_BURST,
    SET_CONTROLLERS_WORKERS,
    SET_START_DELAY,
    SET_READY_DELAY,
    SET_STOP_DELAY,
    TIMING_SETTINGS,

    SET_PERCENTAGE_OF_NODES = TIMING_SETTINGS,
    SET_IGNORE_UNKNOWN_PLUGINS,
    SET_KUBERNETES_VERSION,
    SET_AGEING,
    SET_TIES_BY_NAME,

    SET_EVERY_JOB_A_GANG,
    SET_CHECKPOINT_INTERVAL,
    SET_RESTART_COST,

    SET_FAULTY_SCHEDULER,
    SET_CACHE_LAG,
    SET_MISS_NODE_CHANGES,
    SET_ZERO_SCORES_REFUSE,
    SET_OUTAGE_FROM,
    SET_OUTAGE_FOR,
    SET_INVALIDATE,
    SET_RESYNC,
    SET_FALLBACK,
    COMMON_SETTINGS, /* the components' own settings follow: see setting_of */
    MOST_SETTINGS = 128
};

/* Where a value came from.  Each origin overrides those listed before it. */
enum origin { FROM_DEFAULT, FROM_TRACE, FROM_POLICY, FROM_COMMAND_LINE };

/* What in a trace showed its release of Kubernetes, from the most trusted down. */
enum release_sign { SIGN_USER_AGENT, SIGN_IMAGE, SIGN_KUBELETS, SIGN_WORDING };

enum { MOST_QUEUE_SETTINGS = 64 };

struct settings {
    size_t count;
    const struct setting_type *types[MOST_SETTINGS];
    double value[MOST_SETTINGS]; /* microseconds for a duration, 0 or 1 for a flag */
    enum origin origin[MOST_SETTINGS];
    char faulty_scheduler[256]; /* the only text setting; empty means every scheduler */
    struct queue_setting queues[MOST_QUEUE_SETTINGS];
    size_t queue_count;
    enum release_sign release_sign; /* if kubernetes.version is FROM_TRACE */
    uint64_t gates_in_use;          /* feature gates that the recorded cluster has on, whatever its release */
};

struct settings settings_default(void);

/* Return NULL past the last setting. */
const struct setting_type *setting_type(enum setting setting);

/* The index of a component's own setting, for use with the functions below. */
enum setting setting_of(const struct settings *settings, const struct setting_type *type);

/* Neither function replaces a value whose origin overrides `origin`. */
void settings_put(struct settings *settings, enum setting setting, double value, enum origin origin);
int settings_parse(struct settings *settings, const char *key, const char *text, enum origin origin,
                   struct error *err);

const char *setting_key(enum setting setting);
const char *origin_name(enum origin origin);

/* The name of the setting's origin.  For a release that the trace shows, the name of the sign. */
const char *setting_origin_name(const struct settings *settings, enum setting setting);

/* The value as text that settings_parse reads back exactly.  The result may point into `room`. */
const char *setting_text(const struct settings *settings, enum setting setting, struct brief *room);

static inline usec setting_duration(const struct settings *settings, enum setting setting)
{
    return (usec)settings->value[setting];
}

/* The setting's value, or `fallback` if it has not been set. */
static inline int32_t setting_or(const struct settings *settings, enum setting setting, int32_t fallback)
{
    return settings->origin[setting] == FROM_DEFAULT ? fallback : (int32_t)settings->value[setting];
}

static inline bool setting_flag(const struct settings *settings, enum setting setting)
{
    return settings->value[setting] != 0;
}

static inline kube_version settings_version(const struct settings *settings)
{
    return (kube_version)settings->value[SET_KUBERNETES_VERSION];
}

static inline struct kube_release settings_release(const struct settings *settings)
{
    return release_of(settings_version(settings));
}

/* Shorthand for a component's own settings. */

static inline double own_value(const struct settings *settings, const struct setting_type *type)
{
    return settings->value[setting_of(settings, type)];
}

static inline usec own_duration(const struct settings *settings, const struct setting_type *type)
{
    return (usec)own_value(settings, type);
}

static inline bool own_flag(const struct settings *settings, const struct setting_type *type)
{
    return own_value(settings, type) != 0;
}

static inline enum origin own_origin(const struct settings *settings, const struct setting_type *type)
{
    return settings->origin[setting_of(settings, type)];
}

#endif
