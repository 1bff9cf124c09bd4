libpodsim_a_SOURCES += \
	%D%/actions.c %D%/actions.h \
	%D%/controller.h \
	%D%/devices.c %D%/devices.h \
	%D%/engine.c %D%/engine.h \
	%D%/event_queue.c %D%/event_queue.h \
	%D%/gang_lifecycle.c %D%/gang_lifecycle.h \
	%D%/gangs.h \
	%D%/inflate_arrivals.c %D%/inflate_arrivals.h \
	%D%/informers.c \
	%D%/kubelet.c \
	%D%/nodes.c \
	%D%/pdbs.c \
	%D%/pod_admission.c \
	%D%/pod_states.c \
	%D%/pods.c \
	%D%/prefetch.c \
	%D%/quotas.c \
	%D%/refused_creators.c %D%/refused_creators.h \
	%D%/replay_options.h \
	%D%/reservations.c %D%/reservations.h \
	%D%/rollout_state.c %D%/rollout_state.h \
	%D%/scheduler.h \
	%D%/state_internal.h \
	%D%/timers.c \
	%D%/volumes.c %D%/volumes.h \
	%D%/wait_reasons.c \
	%D%/work.c \
	%D%/workloads/batch_controllers.h \
	%D%/workloads/controllers.c %D%/workloads/controllers.h \
	%D%/workloads/cron_job.c \
	%D%/workloads/daemon_set.c \
	%D%/workloads/deployment.c \
	%D%/workloads/job.c \
	%D%/workloads/operator.c \
	%D%/workloads/scale_down.c \
	%D%/workloads/stateful_set.c \
	%D%/workloads/turnover.c \
	%D%/workloads/volcano_job.c \
	%D%/workloads/workload_state.c %D%/workloads/workload_state.h \
	%D%/workloads/workloads.def
