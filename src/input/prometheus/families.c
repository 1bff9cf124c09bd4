#include "input/prometheus/families.h"

/* clang-format off */
#define CREATED { "created", FAMILY_CREATED, 0, { 0 } }
#define LABELS { "labels", FAMILY_LABELS, METRIC_IS_MAP, { "label_" } }
#define OWNER { "owner", FAMILY_OWNER, 0, { "owner_kind", "owner_name", "owner_is_controller" } }
#define NUMBER(name, family) { name, family, 0, { 0 } }

/* Before version 2, kube-state-metrics had a metric for each of these resources. */
#define RESOURCES(name, family, ...) \
    { name, family, 0, { "resource", __VA_ARGS__ } }, \
    { name "_cpu_cores", family, METRIC_IMPLIES_LABEL, { "cpu", __VA_ARGS__ } }, \
    { name "_memory_bytes", family, METRIC_IMPLIES_LABEL, { "memory", __VA_ARGS__ } }

static const struct metric_type pod[] = {
    CREATED, LABELS, OWNER,
    { "info", FAMILY_POD_INFO, 0, { "created_by_kind", "created_by_name", "node", "priority_class", "host_network" } },
    NUMBER("status_scheduled_time", FAMILY_SCHEDULED),
    NUMBER("start_time", FAMILY_ACKNOWLEDGED),
    { "container_state_started", FAMILY_CONTAINER_STARTED, 0, { "container" } },
    NUMBER("status_ready_time", FAMILY_READY_SINCE),
    { "status_ready", FAMILY_READY, METRIC_IS_FLAG, { "condition" } },
    NUMBER("completion_time", FAMILY_COMPLETED),
    NUMBER("deletion_timestamp", FAMILY_DELETION_DEADLINE),
    { "status_phase", FAMILY_PHASE, METRIC_IS_FLAG, { "phase" } },
    { "status_reason", FAMILY_REASON, METRIC_IS_FLAG, { "reason" } },
    { "status_disruption_reason", FAMILY_REASON, METRIC_IS_FLAG, { "reason" } },
    { "container_status_waiting_reason", FAMILY_WAITING_REASON, METRIC_IS_FLAG, { "reason" } },
    { "init_container_status_waiting_reason", FAMILY_WAITING_REASON, METRIC_IS_FLAG, { "reason" } },
    { "container_status_restarts_total", FAMILY_RESTARTED, METRIC_IS_FLAG, { 0 } },
    RESOURCES("container_resource_requests", FAMILY_REQUESTS, "container"),
    RESOURCES("container_resource_limits", FAMILY_LIMITS, "container"),
    RESOURCES("init_container_resource_requests", FAMILY_INIT_REQUESTS, "container"),
    RESOURCES("init_container_resource_limits", FAMILY_INIT_LIMITS, "container"),
    RESOURCES("overhead", FAMILY_OVERHEAD, NULL),
    { "init_container_info", FAMILY_INIT_POLICY, 0, { "restart_policy", "container" } },
    { "nodeselectors", FAMILY_NODE_SELECTOR, METRIC_IS_MAP, { "nodeselector_" } },
    { "tolerations", FAMILY_TOLERATION, 0, { "key", "operator", "value", "effect", "toleration_seconds" } },
    { "scheduler", FAMILY_SCHEDULER, 0, { "name" } },
    { "spec_volumes_persistentvolumeclaims_info", FAMILY_VOLUME_CLAIM, 0, { "volume", "persistentvolumeclaim" } },
    { "resourceclaim_info", FAMILY_RESOURCE_CLAIM, 0, { "claim_name" } },
};

static const struct metric_type node[] = {
    CREATED, LABELS,
    { "info", FAMILY_NODE_INFO, 0, { "kubelet_version", "provider_id" } },
    { "role", FAMILY_NODE_ROLE, 0, { "role" } },
    NUMBER("spec_unschedulable", FAMILY_CORDONED),
    { "spec_taint", FAMILY_TAINT, 0, { "key", "value", "effect" } },
    RESOURCES("status_allocatable", FAMILY_ALLOCATABLE, NULL),
    { "status_allocatable_pods", FAMILY_ALLOCATABLE, METRIC_IMPLIES_LABEL, { "pods" } },
    RESOURCES("status_capacity", FAMILY_CAPACITY, NULL),
    { "status_capacity_pods", FAMILY_CAPACITY, METRIC_IMPLIES_LABEL, { "pods" } },
};

static const struct metric_type deployment[] = {
    CREATED, OWNER,
    NUMBER("spec_replicas", FAMILY_REPLICAS),
    NUMBER("status_replicas", FAMILY_CURRENT_REPLICAS),
    NUMBER("spec_paused", FAMILY_PAUSED),
    NUMBER("spec_strategy_rollingupdate_max_surge", FAMILY_MAX_SURGE),
    NUMBER("spec_strategy_rollingupdate_max_unavailable", FAMILY_MAX_UNAVAILABLE),
};

static const struct metric_type replica_set[] = { CREATED, OWNER, NUMBER("spec_replicas", FAMILY_REPLICAS) };

static const struct metric_type stateful_set[] = {
    CREATED,
    NUMBER("replicas", FAMILY_REPLICAS),
    NUMBER("status_replicas", FAMILY_CURRENT_REPLICAS),
    NUMBER("ordinals_start", FAMILY_FIRST_ORDINAL),
    { "status_update_revision", FAMILY_REVISION, 0, { "revision" } },
};

static const struct metric_type daemon_set[] = {
    CREATED,
    NUMBER("status_desired_number_scheduled", FAMILY_CURRENT_REPLICAS),
    NUMBER("metadata_generation", FAMILY_REVISION),
};

static const struct metric_type job[] = {
    CREATED, LABELS, OWNER,
    NUMBER("spec_parallelism", FAMILY_REPLICAS),
    NUMBER("spec_completions", FAMILY_COMPLETIONS),
    NUMBER("spec_active_deadline_seconds", FAMILY_DEADLINE),
    NUMBER("status_suspended", FAMILY_PAUSED),
    NUMBER("status_start_time", FAMILY_JOB_STARTED),
    NUMBER("status_completion_time", FAMILY_COMPLETED),
    NUMBER("status_succeeded", FAMILY_SUCCEEDED_PODS),
    { "failed", FAMILY_JOB_FAILED, METRIC_IS_FLAG, { "condition" } },
};

static const struct metric_type cron_job[] = {
    CREATED,
    { "info", FAMILY_SCHEDULE, 0, { "schedule", "concurrency_policy", "timezone" } },
    NUMBER("spec_suspend", FAMILY_PAUSED),
    NUMBER("spec_starting_deadline_seconds", FAMILY_DEADLINE),
    NUMBER("status_last_schedule_time", FAMILY_LAST_SCHEDULED),
};

static const struct metric_type hpa[] = {
    CREATED,
    { "info", FAMILY_SCALE_TARGET, 0, { "scaletargetref_kind", "scaletargetref_name" } },
    NUMBER("spec_min_replicas", FAMILY_MIN_REPLICAS),
    NUMBER("spec_max_replicas", FAMILY_REPLICAS),
    { "spec_target_metric", FAMILY_TARGET_METRIC, 0, { "metric_name", "metric_target_type", "container" } },
};

static const struct metric_type pdb[] = { CREATED, NUMBER("status_observed_generation", FAMILY_EXISTS) };
static const struct metric_type quota[] = { CREATED, { "", FAMILY_QUOTA, 0, { "resource", "type" } } };
static const struct metric_type limit_range[] = {
    CREATED, { "", FAMILY_LIMIT_RANGE, 0, { "resource", "type", "constraint" } },
};
static const struct metric_type namespace[] = { CREATED, LABELS };
static const struct metric_type claim[] = { CREATED, { "info", FAMILY_BOUND_VOLUME, 0, { "volumename" } } };
static const struct metric_type volume[] = {
    CREATED, { "info", FAMILY_VOLUME_SOURCE, METRIC_HAS_FREE_LABELS, { "local_path", "host_path", "nfs_server" } },
};

#define GROUP(kind, word, label, types) { kind, "kube_" word, label, types, ARRAY_LEN(types) }

const struct metric_group metric_groups[] = {
    GROUP(KIND_NAMESPACE, "namespace", "namespace", namespace),
    GROUP(KIND_NODE, "node", "node", node),
    GROUP(KIND_POD, "pod", "pod", pod),
    GROUP(KIND_DEPLOYMENT, "deployment", "deployment", deployment),
    GROUP(KIND_REPLICA_SET, "replicaset", "replicaset", replica_set),
    GROUP(KIND_STATEFUL_SET, "statefulset", "statefulset", stateful_set),
    GROUP(KIND_DAEMON_SET, "daemonset", "daemonset", daemon_set),
    GROUP(KIND_JOB, "job", "job_name", job),
    GROUP(KIND_CRON_JOB, "cronjob", "cronjob", cron_job),
    GROUP(KIND_HPA, "horizontalpodautoscaler", "horizontalpodautoscaler", hpa),
    GROUP(KIND_HPA, "hpa", "hpa", hpa),
    GROUP(KIND_PDB, "poddisruptionbudget", "poddisruptionbudget", pdb),
    GROUP(KIND_RESOURCE_QUOTA, "resourcequota", "resourcequota", quota),
    GROUP(KIND_LIMIT_RANGE, "limitrange", "limitrange", limit_range),
    GROUP(KIND_PVC, "persistentvolumeclaim", "persistentvolumeclaim", claim),
    GROUP(KIND_VOLUME, "persistentvolume", "persistentvolume", volume),
};
/* clang-format on */

const size_t metric_group_count = ARRAY_LEN(metric_groups);
