/* stream.h - the bytes of a plain or gzipped file, decompressed if wanted on a thread of their own
 *
 * The reader sees a window that it fills at the far end and consumes at the near one. */
#ifndef FORMAT_STREAM_H
#define FORMAT_STREAM_H

#include "base/error.h"
#include "base/progress.h"
#include "base/text.h"

/* `path` may be "-" for standard input.  NULL on failure, with err set; no message here names the file. */
struct stream *stream_open(const char *path, bool with_thread, const struct progress *progress,
                           struct error *err);

/* The same with the whole file in the window, for one that is small; here a message starts with the path. */
struct stream *stream_open_whole(const char *path, struct error *err);

/* A stream of a copy of these bytes. */
struct stream *stream_of_bytes(const char *bytes, size_t size);

void stream_close(struct stream *stream); /* accepts NULL */

/* Extend the window.  Return 1, 0 at the end of the file, or -1 with err set if it is damaged or cut off. */
int stream_fill(struct stream *stream, struct error *err);

/* Extend the window to the end of the file.  Return 0, or -1 with err set. */
int stream_fill_all(struct stream *stream, struct error *err);

/* The window: followed by a NUL and a parser's padding, and valid until the next fill. */
const char *stream_window(const struct stream *stream, size_t *size);

void stream_consume(struct stream *stream, size_t size);

#endif
