/* declaration.h - Karpenter's settings */
#ifndef POLICY_KARPENTER_DECLARATION_H
#define POLICY_KARPENTER_DECLARATION_H

#include "run/run.h"

extern const struct declaration karpenter_declaration;
extern const struct setting_type registration_delay_setting, node_ready_delay_setting, batch_idle_setting,
    batch_max_setting, spot_to_spot_setting, interruption_rate_setting, ignore_preferences_setting;

/* In boot_times.c: the component's `calibrate`. */
void karpenter_measure_boot_times(const struct trace *trace, struct settings *settings);

#endif
