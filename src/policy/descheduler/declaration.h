/* declaration.h - the deschedulers' settings, table and metrics */
#ifndef POLICY_DESCHEDULER_DECLARATION_H
#define POLICY_DESCHEDULER_DECLARATION_H

#include "run/run.h"

extern const struct declaration descheduler_declaration;

extern const struct setting_type descheduler_interval_setting, descheduler_start_setting,
    descheduler_settle_setting, spread_reservations_setting;

#endif
