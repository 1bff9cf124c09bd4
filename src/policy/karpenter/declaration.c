#include "policy/karpenter/declaration.h"

const struct setting_type registration_delay_setting = {
    .key = "karpenter.registrationDelay",
    .unit = SETTING_DURATION,
    .fallback = 30 * SECOND,
    .most = LONGEST,
    .help = "the time from Karpenter's launch of a node until the node joins the cluster",
};

const struct setting_type node_ready_delay_setting = {
    .key = "karpenter.readyDelay",
    .unit = SETTING_DURATION,
    .fallback = 20 * SECOND,
    .most = LONGEST,
    .help = "the time from when a launched node joins the cluster until it can take pods",
};

const struct setting_type batch_idle_setting = {
    .key = "karpenter.batchIdleDuration",
    .unit = SETTING_DURATION,
    .fallback = SECOND,
    .least = MILLISECOND,
    .most = HOUR,
    .help = "Karpenter plans nodes once no further pod has become Pending for this long",
};

const struct setting_type batch_max_setting = {
    .key = "karpenter.batchMaxDuration",
    .unit = SETTING_DURATION,
    .fallback = 10 * SECOND,
    .least = MILLISECOND,
    .most = HOUR,
    .help = "the longest that Karpenter collects Pending pods before it plans nodes",
};

const struct setting_type spot_to_spot_setting = {
    .key = "karpenter.spotToSpotConsolidation",
    .unit = SETTING_FLAG,
    .most = 1,
    .help = "Karpenter may replace spot nodes with a cheaper spot node, as under its feature gate",
};

const struct setting_type interruption_rate_setting = {
    .key = "karpenter.spotInterruptionRate",
    .unit = SETTING_NUMBER,
    .most = 10,
    .help = "the interruptions of one spot node in an hour, on average",
};

const struct setting_type ignore_preferences_setting = {
    .key = "karpenter.ignorePreferences",
    .unit = SETTING_FLAG,
    .most = 1,
    .help = "Karpenter plans as if pods had no preferred affinity and no ScheduleAnyway spread",
};

static const struct setting_type *const settings[] = {
    &registration_delay_setting, &node_ready_delay_setting,  &batch_idle_setting,         &batch_max_setting,
    &spot_to_spot_setting,       &interruption_rate_setting, &ignore_preferences_setting, NULL,
};

const struct declaration karpenter_declaration = { .settings = settings };
