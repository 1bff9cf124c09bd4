libpodsim_a_SOURCES += \
	%D%/arena.c %D%/arena.h \
	%D%/bits.h \
	%D%/bucket.h \
	%D%/duration.c %D%/duration.h \
	%D%/embedded.c %D%/embedded.h \
	%D%/error.c %D%/error.h \
	%D%/go_pattern.c %D%/go_pattern.h \
	%D%/hash.c %D%/hash.h \
	%D%/heap.c %D%/heap.h \
	%D%/ignored.c %D%/ignored.h \
	%D%/map.c %D%/map.h \
	%D%/mem.c %D%/mem.h \
	%D%/notes.c %D%/notes.h \
	%D%/parallel.c %D%/parallel.h \
	%D%/prefault.c %D%/prefault.h \
	%D%/processes.c %D%/processes.h \
	%D%/progress.h \
	%D%/samples.c %D%/samples.h \
	%D%/shell_word.c %D%/shell_word.h \
	%D%/slots.c %D%/slots.h \
	%D%/suggest.c %D%/suggest.h \
	%D%/symbols.c %D%/symbols.h \
	%D%/text.c %D%/text.h \
	%D%/unicode.c %D%/unicode.h \
	%D%/vec.c %D%/vec.h \
	%D%/whole_file.c %D%/whole_file.h
