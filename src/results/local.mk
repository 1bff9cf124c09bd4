libpodsim_a_SOURCES += \
	%D%/background_writer.c %D%/background_writer.h \
	%D%/store.c %D%/store.h \
	%D%/store_events.c \
	%D%/store_pods.c %D%/store_pods.h \
	%D%/store_state.c \
	%D%/db/database.c %D%/db/database.h \
	%D%/db/open.c \
	%D%/db/pod_columns.def \
	%D%/db/rows.c %D%/db/rows.h \
	%D%/db/schema.c %D%/db/schema.h \
	%D%/db/stored_change.h \
	%D%/metrics/causes.c \
	%D%/metrics/cost.c %D%/metrics/cost.h \
	%D%/metrics/counts.c \
	%D%/metrics/disruption.c %D%/metrics/disruption.h \
	%D%/metrics/disruption_metrics.c \
	%D%/metrics/gpu_contention.c \
	%D%/metrics/gpus.c %D%/metrics/gpus.h \
	%D%/metrics/job_metrics.c \
	%D%/metrics/jobs.h \
	%D%/metrics/level.h \
	%D%/metrics/metric_info.c %D%/metrics/metric_info.h \
	%D%/metrics/metric_sets.c %D%/metrics/metric_sets.def %D%/metrics/metric_sets.h \
	%D%/metrics/metrics.c %D%/metrics/metrics.h \
	%D%/metrics/open_questions.c \
	%D%/metrics/packing.c \
	%D%/metrics/replicas.c %D%/metrics/replicas.h \
	%D%/metrics/round_durations.h \
	%D%/metrics/service.c \
	%D%/metrics/shares.c %D%/metrics/shares.h \
	%D%/metrics/store_disruption.c \
	%D%/metrics/store_jobs.c \
	%D%/metrics/throughput.c \
	%D%/metrics/usage.c %D%/metrics/usage.h \
	%D%/metrics/utilisation.c \
	%D%/metrics/waits.c
