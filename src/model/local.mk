libpodsim_a_SOURCES += \
	%D%/catalog.c %D%/catalog.h \
	%D%/change.h \
	%D%/clients.c %D%/clients.h \
	%D%/cluster.c %D%/cluster.h \
	%D%/cluster_state.c %D%/cluster_state.h \
	%D%/demand.c %D%/demand.h \
	%D%/earlier_work.h \
	%D%/features.def \
	%D%/gang.c %D%/gang.h \
	%D%/gpus.c %D%/gpus.h \
	%D%/history.c %D%/history.h \
	%D%/instance_types.h \
	%D%/kind.c %D%/kind.h \
	%D%/kinds.def \
	%D%/kueue_terms.h \
	%D%/labels.c %D%/labels.h \
	%D%/metrics_mark.h \
	%D%/node.c %D%/node.h \
	%D%/node_query.c %D%/node_query.h \
	%D%/node_spec.h \
	%D%/object.c %D%/object.h \
	%D%/operator_spec.h \
	%D%/outage.h \
	%D%/pod_delays.h \
	%D%/pools.c %D%/pools.h \
	%D%/quantity.c %D%/quantity.h \
	%D%/quota.c %D%/quota.h \
	%D%/quota_accounts.c %D%/quota_accounts.h \
	%D%/quota_charge.h \
	%D%/release.c %D%/release.h \
	%D%/reported_events.h \
	%D%/resize.c %D%/resize.h \
	%D%/selection/label_index.c %D%/selection/label_index.h \
	%D%/selection/selecting_objects.c %D%/selection/selecting_objects.h \
	%D%/shape.c %D%/shape.h \
	%D%/topology_counts.c %D%/topology_counts.h \
	%D%/trace.c %D%/trace.h \
	%D%/typical_pods.c %D%/typical_pods.h \
	%D%/usage.c %D%/usage.h \
	%D%/write.h \
	%D%/devices/allocator.c \
	%D%/devices/claims.c %D%/devices/claims.h \
	%D%/devices/class_resources.h \
	%D%/devices/gates.c %D%/devices/gates.h \
	%D%/devices/gpu_devices.c %D%/devices/gpu_devices.h \
	%D%/devices/omissions.c %D%/devices/omissions.h \
	%D%/devices/records_internal.h %D%/devices/resolved_claims.h \
	%D%/devices/slices.c \
	%D%/devices/specs.h \
	%D%/devices/state.c %D%/devices/state.h \
	%D%/devices/taints.c \
	%D%/devices/unmet_claims.c \
	%D%/storage/attachments.c %D%/storage/attachments.h \
	%D%/storage/binder.c %D%/storage/binder.h \
	%D%/storage/claims.c %D%/storage/claims.h \
	%D%/storage/omissions.c %D%/storage/omissions.h \
	%D%/storage/reach.c %D%/storage/reach.h \
	%D%/storage/records_internal.h \
	%D%/storage/specs.h \
	%D%/storage/state.c %D%/storage/state.h \
	%D%/storage/static_volumes.c %D%/storage/static_volumes.h \
	%D%/volcano_terms.h
