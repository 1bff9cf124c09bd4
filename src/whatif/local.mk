libpodsim_a_SOURCES += \
	%D%/fleet.c %D%/fleet.h \
	%D%/inflate.c \
	%D%/scale_load.c \
	%D%/what_if.c %D%/what_if.h
