libpodsim_a_SOURCES += \
	%D%/claim_copies.c %D%/claim_copies.h \
	%D%/drain_requests.c %D%/drain_requests.h \
	%D%/inflate.c \
	%D%/node_edits.c %D%/node_edits.h \
	%D%/scale_load.c \
	%D%/what_if.c %D%/what_if.h
