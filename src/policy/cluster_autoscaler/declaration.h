/* declaration.h - the Cluster Autoscaler's settings */
#ifndef POLICY_CLUSTER_AUTOSCALER_DECLARATION_H
#define POLICY_CLUSTER_AUTOSCALER_DECLARATION_H

#include "policy/common/boot_delay.h"
#include "run/run.h"

extern const struct declaration cluster_autoscaler_declaration;

extern const struct setting_type scan_interval_setting, frequent_loops_setting, not_ready_time_setting,
    new_pod_delay_setting, expendable_cutoff_setting, balance_setting, max_nodes_total_setting,
    ok_unready_count_setting, max_unready_percentage_setting, scale_down_enabled_setting,
    utilization_threshold_setting, gpu_threshold_setting, ignore_daemon_sets_setting,
    ignore_mirror_pods_setting, unneeded_time_setting, unready_enabled_setting, unready_time_setting,
    recheck_timeout_setting, delay_after_add_setting, delay_after_delete_setting, delay_after_failure_setting,
    local_delays_setting, max_soft_taints_setting, max_empty_bulk_delete_setting, max_drains_setting,
    delete_delay_setting, max_eviction_time_setting, max_termination_setting, skip_system_pods_setting,
    system_pod_timeout_setting, skip_local_storage_setting, skip_custom_controllers_setting;

#endif
