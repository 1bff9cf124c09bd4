libpodsim_a_SOURCES += \
	%D%/autoscaler_flags.c %D%/autoscaler_flags.h \
	%D%/batch_objects.c %D%/batch_objects.h \
	%D%/common_fields.c %D%/common_fields.h \
	%D%/decode.c %D%/decode.h \
	%D%/decode_delays.c \
	%D%/decode_newer_fields.c \
	%D%/decode_objects.c \
	%D%/decode_pod.c \
	%D%/decode_quota_charge.c \
	%D%/decode_requests.c \
	%D%/decode_selectors.c \
	%D%/gang_tags.c \
	%D%/gpu_annotations.c %D%/gpu_annotations.h \
	%D%/node_groups.c %D%/node_groups.h \
	%D%/prices.c %D%/prices.h \
	%D%/resize_status.c %D%/resize_status.h \
	%D%/selector_text.c %D%/selector_text.h \
	%D%/well_known.c %D%/well_known.h \
	%D%/kinds/cluster/namespace.c \
	%D%/kinds/cluster/node.c \
	%D%/kinds/cluster/service.c \
	%D%/kinds/coscheduling/pod_group.c \
	%D%/kinds/devices/device_class.c \
	%D%/kinds/devices/resource_claim.c %D%/kinds/devices/resource_claim.h \
	%D%/kinds/devices/resource_slice.c \
	%D%/kinds/devices/selectors.c %D%/kinds/devices/selectors.h \
	%D%/kinds/karpenter/node_claim.c \
	%D%/kinds/karpenter/node_pool.c %D%/kinds/karpenter/node_pool.h \
	%D%/kinds/kueue/cluster_queue.c \
	%D%/kinds/kueue/local_queue.c \
	%D%/kinds/kueue/resource_flavor.c \
	%D%/kinds/kueue/topology.c \
	%D%/kinds/kueue/workload.c %D%/kinds/kueue/workload.h \
	%D%/kinds/kueue/workload_priority_class.c \
	%D%/kinds/scheduling/limit_range.c \
	%D%/kinds/scheduling/native_gangs.c %D%/kinds/scheduling/native_gangs.h \
	%D%/kinds/scheduling/pod_disruption_budget.c \
	%D%/kinds/scheduling/pod_group.c %D%/kinds/scheduling/pod_group.h \
	%D%/kinds/scheduling/priority_class.c %D%/kinds/scheduling/priority_class.h \
	%D%/kinds/scheduling/resource_quota.c \
	%D%/kinds/scheduling/runtime_class.c \
	%D%/kinds/storage/common.c %D%/kinds/storage/common.h \
	%D%/kinds/storage/csi_driver.c \
	%D%/kinds/storage/csi_node.c \
	%D%/kinds/storage/fields.h \
	%D%/kinds/storage/persistent_volume.c \
	%D%/kinds/storage/persistent_volume_claim.c \
	%D%/kinds/storage/pod_volumes.c %D%/kinds/storage/pod_volumes.h \
	%D%/kinds/storage/storage_class.c \
	%D%/kinds/volcano/hyper_node.c \
	%D%/kinds/volcano/job.c \
	%D%/kinds/volcano/pod_group.c \
	%D%/kinds/volcano/queue.c \
	%D%/kinds/workloads/cron_job.c %D%/kinds/workloads/cron_job.h \
	%D%/kinds/workloads/daemon_set.c \
	%D%/kinds/workloads/deployment.c \
	%D%/kinds/workloads/embedded_template.c %D%/kinds/workloads/embedded_template.h \
	%D%/kinds/workloads/horizontal_pod_autoscaler.c %D%/kinds/workloads/horizontal_pod_autoscaler.h \
	%D%/kinds/workloads/job.c %D%/kinds/workloads/job.h \
	%D%/kinds/workloads/operator_kinds.c \
	%D%/kinds/workloads/pod.c \
	%D%/kinds/workloads/replica_set.c \
	%D%/kinds/workloads/replicated.c %D%/kinds/workloads/replicated.h \
	%D%/kinds/workloads/replication_controller.c \
	%D%/kinds/workloads/stateful_set.c
