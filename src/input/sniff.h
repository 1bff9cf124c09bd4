/* sniff.h - which reader a file is for, from how it starts */
#ifndef INPUT_SNIFF_H
#define INPUT_SNIFF_H

#include "format/stream.h"

enum format {
    FORMAT_YAML, /* and whatever is not known, which libyaml then refuses */
    FORMAT_JSON,
    FORMAT_TRACE,
    FORMAT_LEGACY_LOG,
    FORMAT_EVENT_TABLE,
    FORMAT_SWF,
    FORMAT_SACCT,
    FORMAT_OPENB,
};

struct detected_format {
    enum format format;
    bool certain; /* it is plainly meant for podsim */
    bool binary;  /* it is not text */
};

/* Fill the stream's window, and consume any NULs that it starts with.  Return 0, or -1 with err set. */
int sniff(struct stream *stream, struct detected_format *detected, struct error *err);

#endif
