libpodsim_a_SOURCES += \
	%D%/catalog.c %D%/catalog.h \
	%D%/change.h \
	%D%/clients.c %D%/clients.h \
	%D%/cluster.c %D%/cluster.h \
	%D%/cluster_state.c %D%/cluster_state.h \
	%D%/demand.c %D%/demand.h \
	%D%/earlier_work.h \
	%D%/gang.c %D%/gang.h \
	%D%/gpus.c %D%/gpus.h \
	%D%/history.c %D%/history.h \
	%D%/kind.c %D%/kind.h \
	%D%/kinds.def \
	%D%/labels.c %D%/labels.h \
	%D%/node.c %D%/node.h \
	%D%/node_spec.h \
	%D%/object.c %D%/object.h \
	%D%/operator_spec.h \
	%D%/pools.c %D%/pools.h \
	%D%/quantity.c %D%/quantity.h \
	%D%/shape.c %D%/shape.h \
	%D%/topology_counts.c %D%/topology_counts.h \
	%D%/trace.c %D%/trace.h \
	%D%/typical_pods.c %D%/typical_pods.h \
	%D%/write.h
