/* declaration.h - the batch queue's settings */
#ifndef POLICY_BACKFILL_DECLARATION_H
#define POLICY_BACKFILL_DECLARATION_H

#include "run/run.h"

extern const struct declaration backfill_declaration;

extern const struct setting_type default_estimate_setting, run_time_factor_setting;

#endif
