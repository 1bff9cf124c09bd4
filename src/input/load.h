/* load.h - files into a trace: the one entry to this folder that most callers need */
#ifndef INPUT_LOAD_H
#define INPUT_LOAD_H

#include "base/progress.h"
#include "model/trace.h"

struct load_options {
    usec from; /* where the trace is to start: from the input's start, or if `dated` from 1970 */
    bool dated;
    usec until; /* how much is wanted from there, or NEVER; CronJobs make Jobs for that long */
    bool cuts;  /* what comes after that is left out */
    bool anonymize;
    bool one_thread;
    struct progress progress;
};

/* Read any mix of files, folders and "-", each recognised by its content.  A file in a folder that holds
 * nothing that podsim knows is passed over and counted; one that is named is an error.
 * NULL on failure, with err set and naming the file and, where there is one, the line. */
struct trace *trace_load(const char *const *paths, size_t count, const struct progress *progress,
                         struct error *err);
struct trace *trace_load_with(const char *const *paths, size_t count, const struct load_options *options,
                              struct error *err);

/* The same for a file's content in memory, which messages call `name`. */
struct trace *trace_load_bytes(const char *name, const char *bytes, size_t size,
                               const struct load_options *options, struct error *err);
struct trace *trace_load_text(const char *name, const char *text, struct error *err);

#endif
