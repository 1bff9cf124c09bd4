#include "policy/common/boot_delay.h"

const struct setting_type boot_delay_setting = {
    .key = "autoscaler.bootDelay",
    .unit = SETTING_DURATION,
    .fallback = 3 * MINUTE,
    .most = LONGEST,
    .help =
        "the time from a request for a node, by Cluster Autoscaler or --upgrade, until the node takes pods",
};
