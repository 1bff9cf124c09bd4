/* capture.h - a stream whose output becomes a string */
#ifndef REPORT_RENDER_CAPTURE_H
#define REPORT_RENDER_CAPTURE_H

#include <stdio.h>

#include "base/mem.h"

/* It must not move while it is open.  Running out of memory exits, as in base/mem.h. */
struct capture {
    FILE *stream;
    char *text;
    size_t size;
};

static inline FILE *capture_open(struct capture *capture)
{
    capture->stream = open_memstream(&capture->text, &capture->size);
    if (!capture->stream)
        mem_exhausted();
    return capture->stream;
}

/* What was written, which the caller frees. */
static inline char *capture_close(struct capture *capture)
{
    if (fclose(capture->stream))
        mem_exhausted();
    return capture->text;
}

#endif
