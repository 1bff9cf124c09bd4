/* load.h - loads input files into a trace; most callers need no other header from src/input */
#ifndef INPUT_LOAD_H
#define INPUT_LOAD_H

#include "base/ignored.h"
#include "base/progress.h"
#include "input/objects/applying.h"
#include "input/objects/places.h"
#include "model/earlier_work.h"
#include "model/trace.h"

struct load_options {
    usec from; /* --from: the time since the input's start, or since 1970 if `dated` is set */
    bool dated;
    /* --until: the duration wanted after `from`, or NEVER.  The demand lists the Jobs of CronJobs
     * for this long. */
    usec until;
    bool ends_at_until; /* leave out the input that comes after `until` */
    /* A snapshot without a log normally starts when it was taken.  With this set, it starts when its oldest
     * pod was created.  Such a trace suits only the policy `recorded`. */
    bool looks_back;
    word_list ignored; /* --ignore */
    /* Manifests to read after the other input: see objects/applying.h.  With these, the trace has only its
     * writes and its reading_notes, and trace_of_writes builds the rest. */
    word_list change;
    const char *namespace; /* for the change's objects that state none, or NULL */
    /* Optional.  Reading a change fills this in, and the caller releases it.  trace_of_writes then names the
     * file and line of a mistake. */
    struct places *places;
    applied_manifests *applied; /* optional, for trace_of_writes: what became of the change's objects */
    /* Optional.  Find the state of a scenario's jobs at `from`, and return 0 or -1 with err set.  Without
     * this, the jobs that were submitted earlier all start again. */
    int (*find_earlier_state)(void *context, struct trace *trace, usec from, struct earlier_state *out,
                              struct error *err);
    void *context;

    const struct prometheus_source
        *prometheus; /* a server to fetch metrics from, besides the files; or NULL */
    const struct series_selector *series_selector; /* picks the series of metrics; or NULL */
    bool anonymize;
    bool one_thread;
    struct progress progress;
};

/* Read any mix of files, folders, archives and "-" for standard input.  Each file's format is recognised by
 * its content.  An unrecognised file inside a folder or an archive is skipped and counted, but it is an error
 * to name such a file in `paths`.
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

/* A new trace of these writes, whose texts are in the catalog of `source`.  It has the source's log times,
 * usage and reading_notes.  Return NULL with err set on failure. */
struct trace *trace_of_writes(const struct trace *source, const struct write *writes, size_t count,
                              const struct load_options *options, struct error *err);

/* A new trace of the same input and, after it, these manifests, which may be NULL.  Return NULL with err set
 * on failure. */
struct trace *trace_with_manifests(const struct trace *source, const char *manifests, word_list ignored,
                                   struct error *err);

/* The same, and then the manifests of a change: see `change` in load_options. */
struct trace *trace_with_change(const struct trace *source, const char *manifests, const char *change,
                                word_list ignored, struct error *err);

/* Append writes, whose texts are in `catalog`, to those of another trace. */
void copy_writes(const struct write *writes, size_t count, const struct catalog *catalog,
                 struct trace *rewritten);

/* A new trace of the same input, as if it had been loaded with `looks_back`.  Return NULL with err set on
 * failure. */
struct trace *trace_looking_back(const struct trace *trace, struct error *err);

#endif
