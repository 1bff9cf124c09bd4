/* trace_file.h - reads and writes trace files, in the HDF5 layout that podsim-trace(5) describes */
#ifndef INPUT_READERS_TRACE_FILE_H
#define INPUT_READERS_TRACE_FILE_H

#include "input/objects/reader.h"

enum { TRACE_FORMAT_VERSION = 2 };

bool starts_trace_file(const char *bytes, size_t size);

/* Add the file's writes to the reader's trace.  Return 0, or -1 with the decoder's error set. */
int trace_file_read(struct reader *reader, const char *path);

/* Write the trace file atomically.  An existing file is replaced only if it is empty or is a trace file.
 * Return 0, or -1 with err set. */
int trace_file_write(struct trace *trace, const char *path, struct error *err);

#endif
