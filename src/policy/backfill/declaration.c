#include "policy/backfill/declaration.h"

const struct setting_type default_estimate_setting = {
    .key = "backfill.defaultEstimate",
    .unit = SETTING_DURATION,
    .fallback = 24 * HOUR,
    .most = LONGEST,
    .help = "the run time that backfill expects of a job that states no time limit",
};

const struct setting_type run_time_factor_setting = {
    .key = "backfill.runTimeFactor",
    .unit = SETTING_NUMBER,
    .fallback = 0,
    .most = 1e6,
    .help = "if above 0, backfill expects a job to take this times its true run time",
};

static const struct setting_type *const settings[] = {
    &default_estimate_setting,
    &run_time_factor_setting,
    NULL,
};

const struct declaration backfill_declaration = {
    .settings = settings,
};
