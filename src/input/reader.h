/* reader.h - Kubernetes objects and audit events into writes
 *
 * An object is captured in the same way whether it came from a log, an inventory or a manifest.  It is
 * decoded at once, so that a mistake in it is reported with its file and line. */
#ifndef INPUT_READER_H
#define INPUT_READER_H

#include "input/decode.h"
#include "input/stream.h"
#include "model/trace.h"

/* The annotations, less their "podsim/", that put a manifest in time. */
#define TIMING_ANNOTATIONS "at until duration count drain"

struct reader {
    struct trace *trace;
    struct decoder decoder;
    uint64_t position; /* objects so far, which orders manifests of equal time */
    size_t recognised; /* objects and events so far, kept or not */
};

/* A write of this kind that says nothing yet. */
struct write capture_blank(struct reader *reader, const struct api_kind *kind, enum source source);

/* Each of these returns 0, or -1 with the decoder's error set. */

/* Fill in all that the object itself says.  The caller sets the times and the verb, and stores the write. */
int capture_object(struct reader *reader, struct write *write, const struct api_kind *kind,
                   struct value object);

/* The part of that which a pod's status patch can also give. */
void capture_pod_status(struct reader *reader, struct write *write, struct value pod);

/* The duration in an annotation, leaving *out alone if there is none. */
int capture_duration(struct reader *reader, struct value annotations, const char *key, usec *out);

/* An object from a manifest or an inventory. */
int read_manifest(struct reader *reader, struct value object, const char *implied_kind);

bool is_audit_event(struct value document);
int read_audit_event(struct reader *reader, struct value event);

/* Whether a file that starts with these bytes has an audit event a line. */
bool starts_audit_lines(const char *bytes, size_t size);

/* The error starts with "NAME:LINE". */
int read_audit_lines(struct reader *reader, const char *name, struct stream *stream);

#endif
