/* usage_table.h - reads a table of the CPU and memory that workloads use over time */
#ifndef INPUT_READERS_USAGE_TABLE_H
#define INPUT_READERS_USAGE_TABLE_H

#include "input/objects/reader.h"

/* Also true for a table that lacks one column, so that the error can name it. */
bool starts_usage_table(const char *text, size_t size);

/* Add the rows to the reader's trace.  Return 0, or -1 with the decoder's error set. */
int read_usage_table(struct reader *reader, const char *name, const char *text, size_t size);

#endif
