libpodsim_a_SOURCES += \
	%D%/calibration.c %D%/calibration.h \
	%D%/cause_tables.c %D%/cause_tables.h \
	%D%/cell.h \
	%D%/claimed_gpus.c %D%/claimed_gpus.h \
	%D%/declaration.h \
	%D%/described_pods.c %D%/described_pods.h \
	%D%/device_table.c %D%/device_table.h \
	%D%/gated_fields.c %D%/gated_fields.h \
	%D%/joint_waits.h \
	%D%/metric_set.c %D%/metric_set.h \
	%D%/node_costs.c %D%/node_costs.h \
	%D%/node_history.h \
	%D%/omissions.c %D%/omissions.h \
	%D%/pooled_room.c %D%/pooled_room.h \
	%D%/queue_setting.c %D%/queue_setting.h \
	%D%/release_detection.c %D%/release_detection.h \
	%D%/replica_changes.c %D%/replica_changes.h \
	%D%/resizes.c %D%/resizes.h \
	%D%/room_claims.c %D%/room_claims.h \
	%D%/run.c %D%/run.h \
	%D%/settings.c %D%/settings.h \
	%D%/shared_room.c %D%/shared_room.h \
	%D%/shortage_totals.c %D%/shortage_totals.h \
	%D%/unlisted_budgets.c %D%/unlisted_budgets.h \
	%D%/volcano_policies.c %D%/volcano_policies.h
