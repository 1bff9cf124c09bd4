/* event_tables.h - reads audit events from the CSV that a log service's console exports
 *
 * Each row is one event.  Usually one column holds the whole event.  In Azure's tables, each field of the
 * event has its own column. */
#ifndef INPUT_READERS_EVENT_TABLES_H
#define INPUT_READERS_EVENT_TABLES_H

#include "input/objects/reader.h"

bool starts_event_table(const char *text, size_t size);

/* Return 0, or -1 with the decoder's error set.  The error starts with "NAME:LINE". */
int read_event_table(struct reader *reader, const char *name, const char *text, size_t size);

#endif
