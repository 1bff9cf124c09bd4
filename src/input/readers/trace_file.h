/* trace_file.h - reads and writes trace files, in the HDF5 layout that podsim-trace(5) describes */
#ifndef INPUT_READERS_TRACE_FILE_H
#define INPUT_READERS_TRACE_FILE_H

#include "input/objects/reader.h"

enum { TRACE_FORMAT_VERSION = 3 };

bool starts_trace_file(const char *bytes, size_t size);

/* Add the file's writes to the reader's trace.  Return 0, or -1 with the decoder's error set. */
int trace_file_read(struct reader *reader, const char *path);

enum trace_maker { TRACE_IMPORTED, TRACE_GENERATED };

/* Say what would be lost if `trace` replaced the file at `path`, or return NULL if nothing would.  A
 * generated trace may replace another.  An imported trace may replace another, if it has all of that one's
 * recorded changes: the logs and snapshots that those came from may no longer exist. */
const char *trace_file_loss(const char *path, const struct trace *trace, enum trace_maker maker);

/* Write the trace file atomically, in place of any file at `path`.  Return 0, or -1 with err set. */
int trace_file_write(struct trace *trace, enum trace_maker maker, const char *path, struct error *err);

#endif
