libpodsim_a_SOURCES += \
	%D%/calibration.c %D%/calibration.h \
	%D%/cell.h \
	%D%/declaration.h \
	%D%/metric_set.c %D%/metric_set.h \
	%D%/node_costs.c %D%/node_costs.h \
	%D%/node_history.h \
	%D%/queue_setting.c %D%/queue_setting.h \
	%D%/run.c %D%/run.h \
	%D%/settings.c %D%/settings.h
