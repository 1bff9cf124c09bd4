libpodsim_a_SOURCES += \
	%D%/inflate.c \
	%D%/node_edits.c %D%/node_edits.h \
	%D%/scale_load.c \
	%D%/what_if.c %D%/what_if.h
