#include "policy/volcano/declaration.h"

const struct setting_type volcano_period_setting = {
    .key = "volcano.period",
    .unit = SETTING_DURATION,
    .fallback = SECOND,
    .least = MILLISECOND,
    .most = LONGEST,
    .help = "the time from the end of one Volcano session to the start of the next",
};

static const struct setting_type *const settings[] = {
    &volcano_period_setting,
    NULL,
};

const struct declaration volcano_declaration = {
    .settings = settings,
};
