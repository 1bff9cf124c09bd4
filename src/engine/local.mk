libpodsim_a_SOURCES += \
	%D%/actions.c %D%/actions.h \
	%D%/agenda.c %D%/agenda.h \
	%D%/budgets.c \
	%D%/dealer.c %D%/dealer.h \
	%D%/engine.c %D%/engine.h \
	%D%/engine_internal.h \
	%D%/feeds.c \
	%D%/gang_life.h \
	%D%/gangs.c %D%/gangs.h \
	%D%/nodes.c \
	%D%/pods.c \
	%D%/prefetch.c \
	%D%/reservations.c %D%/reservations.h \
	%D%/scaling.c %D%/scaling.h \
	%D%/scheduler.h \
	%D%/verdicts.c \
	%D%/work.c \
	%D%/workloads/controllers.c %D%/workloads/controllers.h \
	%D%/workloads/daemon_set.c \
	%D%/workloads/deployment.c \
	%D%/workloads/job.c \
	%D%/workloads/owner.c %D%/workloads/owner.h \
	%D%/workloads/roster.c \
	%D%/workloads/stateful_set.c
