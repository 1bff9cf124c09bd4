/* load.h - files into a trace: the one entry to this folder that most callers need */
#ifndef INPUT_LOAD_H
#define INPUT_LOAD_H

#include "base/progress.h"
#include "model/trace.h"

/* Read any mix of files, folders and "-", each recognised by its content.  A file in a folder that holds
 * nothing that podsim knows is passed over and counted; one that is named is an error.
 * NULL on failure, with err set and naming the file and, where there is one, the line. */
struct trace *trace_load(const char *const *paths, size_t count, const struct progress *progress,
                         struct error *err);

/* The same for a text in memory, which messages call `name`. */
struct trace *trace_load_text(const char *name, const char *text, struct error *err);

#endif
