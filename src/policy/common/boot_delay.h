/* boot_delay.h - the setting that Cluster Autoscaler declares, and that --upgrade reads too */
#ifndef POLICY_COMMON_BOOT_DELAY_H
#define POLICY_COMMON_BOOT_DELAY_H

#include "run/settings.h"

extern const struct setting_type boot_delay_setting;

#endif
