#include "policy/cluster_autoscaler/declaration.h"

#include "run/metric_set.h"

const struct setting_type scan_interval_setting = {
    .key = "autoscaler.scanInterval",
    .unit = SETTING_DURATION,
    .fallback = 10 * SECOND,
    .least = SECOND,
    .most = LONGEST,
    .help = "the time between the autoscaler's scans of the cluster",
};

const struct setting_type boot_delay_setting = {
    .key = "autoscaler.bootDelay",
    .unit = SETTING_DURATION,
    .fallback = 3 * MINUTE,
    .most = LONGEST,
    .help = "the time from the autoscaler's request for a node until the node joins the cluster",
};

const struct setting_type utilization_threshold_setting = {
    .key = "autoscaler.scaleDownUtilizationThreshold",
    .unit = SETTING_NUMBER,
    .fallback = 0.5,
    .most = 1,
    .help = "the autoscaler may remove a node whose requested share is below this",
};

const struct setting_type unneeded_time_setting = {
    .key = "autoscaler.scaleDownUnneededTime",
    .unit = SETTING_DURATION,
    .fallback = 10 * MINUTE,
    .most = LONGEST,
    .help = "how long a node must be unneeded before the autoscaler removes it",
};

const struct setting_type delay_after_add_setting = {
    .key = "autoscaler.scaleDownDelayAfterAdd",
    .unit = SETTING_DURATION,
    .fallback = 10 * MINUTE,
    .most = LONGEST,
    .help = "how long the autoscaler removes no node after it has requested a new one",
};

const struct setting_type max_empty_bulk_delete_setting = {
    .key = "autoscaler.maxEmptyBulkDelete",
    .unit = SETTING_COUNT,
    .fallback = 10,
    .least = 1,
    .most = 1e6,
    .help = "the most empty nodes that the autoscaler removes in one scan",
};

const struct setting_type skip_system_pods_setting = {
    .key = "autoscaler.skipNodesWithSystemPods",
    .unit = SETTING_FLAG,
    .fallback = 1,
    .most = 1,
    .help = "the autoscaler keeps a node that has a kube-system pod without a PodDisruptionBudget",
};

const struct setting_type skip_local_storage_setting = {
    .key = "autoscaler.skipNodesWithLocalStorage",
    .unit = SETTING_FLAG,
    .fallback = 1,
    .most = 1,
    .help = "the autoscaler keeps a node that has a pod with an emptyDir or hostPath volume",
};

static void measure(struct metrics *out, const struct run *run)
{
    const struct autoscaler_counts *counts = run_find_state(run, &cluster_autoscaler_declaration);
    metrics_add(out, (double)counts->added, "autoscaler.added");
    metrics_add(out, (double)counts->removed, "autoscaler.removed");
}

static const struct metric_info infos[] = {
    { "autoscaler.added", "nodes added by the autoscaler", "", .direction = LESS_IS_BETTER },
    { "autoscaler.removed", "nodes removed by the autoscaler", "", .direction = NEITHER_IS_BETTER },
    { 0 },
};

static const struct metric_set metrics = { infos, measure };

static const struct setting_type *const settings[] = {
    &scan_interval_setting,    &boot_delay_setting,         &utilization_threshold_setting,
    &unneeded_time_setting,    &delay_after_add_setting,    &max_empty_bulk_delete_setting,
    &skip_system_pods_setting, &skip_local_storage_setting, NULL,
};

const struct declaration cluster_autoscaler_declaration = {
    .settings = settings,
    .run_state_size = sizeof(struct autoscaler_counts),
    .metrics = &metrics,
};
