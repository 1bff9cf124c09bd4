/* load.h - loads input files into a trace; most callers need no other header from src/input */
#ifndef INPUT_LOAD_H
#define INPUT_LOAD_H

#include "base/progress.h"
#include "model/trace.h"

struct load_options {
    usec from; /* --from: the time since the input's start, or since 1970 if `dated` is set */
    bool dated;
    /* --until: the duration wanted after `from`, or NEVER.  CronJobs create Jobs for this long. */
    usec until;
    bool ends_at_until; /* leave out the input that comes after `until` */
    bool anonymize;
    bool one_thread;
    struct progress progress;
};

/* Read any mix of files, folders and "-" for standard input.  Each file's format is recognised by its
 * content.  An unrecognised file inside a folder is skipped and counted, but it is an error to name such a
 * file in `paths`.
 *
 * The caller owns the trace.  On failure, return NULL and set err, which names the file and, if possible, the
 * line. */
struct trace *trace_load(const char *const *paths, size_t count, const struct progress *progress,
                         struct error *err);
struct trace *trace_load_with(const char *const *paths, size_t count, const struct load_options *options,
                              struct error *err);

/* Like trace_load_with, for one file whose content is in memory.  Messages call the file `name`. */
struct trace *trace_load_bytes(const char *name, const char *bytes, size_t size,
                               const struct load_options *options, struct error *err);
struct trace *trace_load_text(const char *name, const char *text, struct error *err);

#endif
