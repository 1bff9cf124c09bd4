#include "policy/cluster_autoscaler/declaration.h"

#include "run/metric_set.h"

const struct setting_type scan_interval_setting = {
    .key = "autoscaler.scanInterval",
    .unit = SETTING_DURATION,
    .fallback = 10 * SECOND,
    .least = SECOND,
    .most = LONGEST,
    .help = "how often it looks at the cluster",
};

const struct setting_type boot_delay_setting = {
    .key = "autoscaler.bootDelay",
    .unit = SETTING_DURATION,
    .fallback = 3 * MINUTE,
    .most = LONGEST,
    .help = "from ordering a node to its joining",
};

const struct setting_type utilization_threshold_setting = {
    .key = "autoscaler.scaleDownUtilizationThreshold",
    .unit = SETTING_NUMBER,
    .fallback = 0.5,
    .most = 1,
    .help = "the share of a node below which it may go",
};

const struct setting_type unneeded_time_setting = {
    .key = "autoscaler.scaleDownUnneededTime",
    .unit = SETTING_DURATION,
    .fallback = 10 * MINUTE,
    .most = LONGEST,
    .help = "how long a node is unneeded before it goes",
};

const struct setting_type delay_after_add_setting = {
    .key = "autoscaler.scaleDownDelayAfterAdd",
    .unit = SETTING_DURATION,
    .fallback = 10 * MINUTE,
    .most = LONGEST,
    .help = "how long no node goes after one is ordered",
};

const struct setting_type max_empty_bulk_delete_setting = {
    .key = "autoscaler.maxEmptyBulkDelete",
    .unit = SETTING_COUNT,
    .fallback = 10,
    .least = 1,
    .most = 1e6,
    .help = "the empty nodes that go in one scan",
};

const struct setting_type skip_system_pods_setting = {
    .key = "autoscaler.skipNodesWithSystemPods",
    .unit = SETTING_FLAG,
    .fallback = 1,
    .most = 1,
    .help = "a kube-system pod without a budget keeps its node",
};

const struct setting_type skip_local_storage_setting = {
    .key = "autoscaler.skipNodesWithLocalStorage",
    .unit = SETTING_FLAG,
    .fallback = 1,
    .most = 1,
    .help = "a pod with an emptyDir or hostPath keeps its node",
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
