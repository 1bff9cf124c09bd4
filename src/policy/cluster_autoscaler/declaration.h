/* declaration.h - the Cluster Autoscaler's settings and metrics */
#ifndef POLICY_CLUSTER_AUTOSCALER_DECLARATION_H
#define POLICY_CLUSTER_AUTOSCALER_DECLARATION_H

#include "run/run.h"

extern const struct declaration cluster_autoscaler_declaration;

extern const struct setting_type scan_interval_setting, boot_delay_setting, utilization_threshold_setting,
    unneeded_time_setting, delay_after_add_setting, max_empty_bulk_delete_setting, skip_system_pods_setting,
    skip_local_storage_setting;

/* The state that the autoscaler component keeps in a run. */
struct autoscaler_counts {
    int64_t added, removed; /* nodes */
};

#endif
