libpodsim_a_SOURCES += \
	%D%/batch_objects.c %D%/batch_objects.h \
	%D%/decode.c %D%/decode.h \
	%D%/decode_objects.c \
	%D%/decode_pod.c \
	%D%/decode_requests.c \
	%D%/decode_selectors.c \
	%D%/gang_tags.c \
	%D%/gpu_annotations.c %D%/gpu_annotations.h \
	%D%/kinds.c %D%/kinds.h \
	%D%/prices.c %D%/prices.h \
	%D%/selector_text.c %D%/selector_text.h
