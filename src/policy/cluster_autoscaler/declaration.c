#include "policy/cluster_autoscaler/declaration.h"

#include "run/metric_set.h"

/* clang-format off */
const struct setting_type scan_interval_setting = {
    "autoscaler.scanInterval", SETTING_DURATION, 10 * SECOND, SECOND, LONGEST,
    "the longest time between the autoscaler's scans of the cluster" };
const struct setting_type frequent_loops_setting = {
    "autoscaler.frequentLoopsEnabled", SETTING_FLAG, 1, 0, 1,
    "the autoscaler also scans when a pod turns out unschedulable, and straight after it has scaled" };
const struct setting_type not_ready_time_setting = {
    "autoscaler.notReadyTime", SETTING_DURATION, 0, 0, LONGEST,
    "the last part of autoscaler.bootDelay, in which the node has joined the cluster but is not ready" };
const struct setting_type new_pod_delay_setting = {
    "autoscaler.newPodScaleUpDelay", SETTING_DURATION, 0, 0, LONGEST,
    "a pod that is younger than this causes no scale-up" };
const struct setting_type expendable_cutoff_setting = {
    "autoscaler.expendablePodsPriorityCutoff", SETTING_COUNT, -10, INT32_MIN, INT32_MAX,
    "the autoscaler ignores pods whose priority is below this" };
const struct setting_type balance_setting = {
    "autoscaler.balanceSimilarNodeGroups", SETTING_FLAG, 0, 0, 1,
    "the autoscaler shares a scale-up among similar pools and zones" };
const struct setting_type max_nodes_total_setting = {
    "autoscaler.maxNodesTotal", SETTING_COUNT, 0, 0, 1e9,
    "the autoscaler does not grow the cluster beyond this many nodes; 0 for no limit" };
const struct setting_type ok_unready_count_setting = {
    "autoscaler.okTotalUnreadyCount", SETTING_COUNT, 3, 0, 1e9,
    "this many unready nodes never stop the autoscaler" };
const struct setting_type max_unready_percentage_setting = {
    "autoscaler.maxTotalUnreadyPercentage", SETTING_NUMBER, 45, 0, 100,
    "the autoscaler stops while more than this percentage of all nodes are not ready" };
const struct setting_type scale_down_enabled_setting = {
    "autoscaler.scaleDownEnabled", SETTING_FLAG, 1, 0, 1,
    "the autoscaler removes nodes" };
const struct setting_type utilization_threshold_setting = {
    "autoscaler.scaleDownUtilizationThreshold", SETTING_NUMBER, 0.5, 0, 1,
    "the autoscaler keeps a node whose requested share is above this" };
const struct setting_type gpu_threshold_setting = {
    "autoscaler.scaleDownGpuUtilizationThreshold", SETTING_NUMBER, 0.5, 0, 1,
    "the autoscaler keeps a node with GPUs if the requested share of them is above this" };
const struct setting_type ignore_daemon_sets_setting = {
    "autoscaler.ignoreDaemonSetsUtilization", SETTING_FLAG, 0, 0, 1,
    "the autoscaler leaves DaemonSet pods out of a node's utilisation" };
const struct setting_type ignore_mirror_pods_setting = {
    "autoscaler.ignoreMirrorPodsUtilization", SETTING_FLAG, 0, 0, 1,
    "the autoscaler leaves static pods out of a node's utilisation" };
const struct setting_type unneeded_time_setting = {
    "autoscaler.scaleDownUnneededTime", SETTING_DURATION, 10 * MINUTE, 0, LONGEST,
    "how long a node must be unneeded before the autoscaler removes it" };
const struct setting_type unready_enabled_setting = {
    "autoscaler.scaleDownUnreadyEnabled", SETTING_FLAG, 1, 0, 1,
    "the autoscaler removes unneeded nodes that are not ready" };
const struct setting_type unready_time_setting = {
    "autoscaler.scaleDownUnreadyTime", SETTING_DURATION, 20 * MINUTE, 0, LONGEST,
    "how long a node that is not ready must be unneeded before the autoscaler removes it" };
const struct setting_type recheck_timeout_setting = {
    "autoscaler.unremovableNodeRecheckTimeout", SETTING_DURATION, 5 * MINUTE, 0, LONGEST,
    "how long the autoscaler waits before it looks again at a node that it could not remove" };
const struct setting_type delay_after_add_setting = {
    "autoscaler.scaleDownDelayAfterAdd", SETTING_DURATION, 10 * MINUTE, 0, LONGEST,
    "how long the autoscaler removes no node after it has requested a new one" };
const struct setting_type delay_after_delete_setting = {
    "autoscaler.scaleDownDelayAfterDelete", SETTING_DURATION, 0, 0, LONGEST,
    "how long the autoscaler removes no node after it has begun to remove one" };
const struct setting_type delay_after_failure_setting = {
    "autoscaler.scaleDownDelayAfterFailure", SETTING_DURATION, 3 * MINUTE, 0, LONGEST,
    "how long the autoscaler removes no node after a drain has failed" };
const struct setting_type local_delays_setting = {
    "autoscaler.scaleDownDelayTypeLocal", SETTING_FLAG, 0, 0, 1,
    "the autoscaler's delays after an addition, a removal or a failure apply only to that pool" };
const struct setting_type max_soft_taints_setting = {
    "autoscaler.maxBulkSoftTaintCount", SETTING_COUNT, 10, 0, 1e6,
    "the most unneeded nodes that the autoscaler taints as PreferNoSchedule, or untaints, in one scan" };
const struct setting_type max_empty_bulk_delete_setting = {
    "autoscaler.maxEmptyBulkDelete", SETTING_COUNT, 10, 1, 1e6,
    "the most nodes, empty or not, that the autoscaler removes at once" };
const struct setting_type max_drains_setting = {
    "autoscaler.maxDrainParallelism", SETTING_COUNT, 1, 1, 1e6,
    "the most nodes that the autoscaler drains at once" };
const struct setting_type delete_delay_setting = {
    "autoscaler.nodeDeleteDelayAfterTaint", SETTING_DURATION, 5 * SECOND, 0, LONGEST,
    "the time from when the autoscaler cordons a node until it drains or deletes the node" };
const struct setting_type max_eviction_time_setting = {
    "autoscaler.maxPodEvictionTime", SETTING_DURATION, 2 * MINUTE, 0, LONGEST,
    "how long the autoscaler retries a refused eviction before it gives up the drain" };
const struct setting_type max_termination_setting = {
    "autoscaler.maxGracefulTerminationSec", SETTING_COUNT, 600, 0, 1e9,
    "the seconds that the autoscaler waits for evicted pods to stop" };
const struct setting_type skip_system_pods_setting = {
    "autoscaler.skipNodesWithSystemPods", SETTING_FLAG, 1, 0, 1,
    "the autoscaler keeps a node that has a kube-system pod without a PodDisruptionBudget" };
const struct setting_type system_pod_timeout_setting = {
    "autoscaler.systemPodTimeout", SETTING_DURATION, HOUR, 0, LONGEST,
    "from v1.33, the age at which a kube-system pod stops keeping the autoscaler from its node" };
const struct setting_type skip_local_storage_setting = {
    "autoscaler.skipNodesWithLocalStorage", SETTING_FLAG, 1, 0, 1,
    "the autoscaler keeps a node that has a pod with a hostPath volume, or an emptyDir on disk" };
const struct setting_type skip_custom_controllers_setting = {
    "autoscaler.skipNodesWithCustomControllerPods", SETTING_FLAG, 1, 0, 1,
    "the autoscaler keeps a node that has a pod of a custom controller" };
/* clang-format on */

static const struct setting_type *const settings[] = {
    &scan_interval_setting,
    &frequent_loops_setting,
    &boot_delay_setting,
    &not_ready_time_setting,
    &new_pod_delay_setting,
    &expendable_cutoff_setting,
    &balance_setting,
    &max_nodes_total_setting,
    &ok_unready_count_setting,
    &max_unready_percentage_setting,
    &scale_down_enabled_setting,
    &utilization_threshold_setting,
    &gpu_threshold_setting,
    &ignore_daemon_sets_setting,
    &ignore_mirror_pods_setting,
    &unneeded_time_setting,
    &unready_enabled_setting,
    &unready_time_setting,
    &recheck_timeout_setting,
    &delay_after_add_setting,
    &delay_after_delete_setting,
    &delay_after_failure_setting,
    &local_delays_setting,
    &max_soft_taints_setting,
    &max_empty_bulk_delete_setting,
    &max_drains_setting,
    &delete_delay_setting,
    &max_eviction_time_setting,
    &max_termination_setting,
    &skip_system_pods_setting,
    &system_pod_timeout_setting,
    &skip_local_storage_setting,
    &skip_custom_controllers_setting,
    NULL,
};

const struct declaration cluster_autoscaler_declaration = { .settings = settings };
