libpodsim_a_SOURCES += \
	%D%/claim_copies.c %D%/claim_copies.h \
	%D%/drain_requests.c %D%/drain_requests.h \
	%D%/inflate.c \
	%D%/node_edits.c %D%/node_edits.h \
	%D%/node_pins.c %D%/node_pins.h \
	%D%/node_removals.c %D%/node_removals.h \
	%D%/node_room.c %D%/node_room.h \
	%D%/request_edits.c %D%/request_edits.h \
	%D%/scale_load.c \
	%D%/what_if.c %D%/what_if.h
