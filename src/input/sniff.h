/* sniff.h - detects a file's format from its first bytes */
#ifndef INPUT_SNIFF_H
#define INPUT_SNIFF_H

#include "format/stream.h"

enum format {
    FORMAT_YAML, /* also any unrecognised file, which libyaml then rejects */
    FORMAT_JSON,
    FORMAT_TRACE,
    FORMAT_ARCHIVE,
    FORMAT_UNUSABLE,
    FORMAT_DESCRIPTION,
    FORMAT_LEGACY_LOG,
    FORMAT_EVENT_TABLE,
    FORMAT_SWF,
    FORMAT_SACCT,
    FORMAT_OPENB,
    FORMAT_USAGE,
    FORMAT_METRICS_TEXT,
    FORMAT_METRICS_ANSWERS,
};

struct detected_format {
    enum format format;
    bool certain;        /* the file is clearly input for podsim, so a failure to read it is an error */
    bool binary;         /* the file is not text */
    const char *refusal; /* for FORMAT_UNUSABLE: what the file is, and how to get a usable one */
};

/* Fill the stream's window, skip any leading NUL bytes, and detect the format.  Return 0, or -1 with err
 * set. */
int sniff(struct stream *stream, struct detected_format *detected, struct error *err);

#endif
