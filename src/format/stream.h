/* stream.h - read a plain or gzipped file, optionally decompressing it on a separate thread
 *
 * The caller sees a window onto the file. stream_fill adds bytes at the window's end, and stream_consume
 * removes them from its start. */
#ifndef FORMAT_STREAM_H
#define FORMAT_STREAM_H

#include "base/error.h"
#include "base/progress.h"
#include "base/text.h"
#include "format/byte_source.h"

/* `path` may be "-" for standard input.  On failure, return NULL with err set.  Messages do not name the
 * file, so the caller adds that. */
struct stream *stream_open(const char *path, bool with_thread, const struct progress *progress,
                           struct error *err);

/* Open a small file, and read all of it into the window.  Unlike the other functions' messages, this
 * function's start with the path. */
struct stream *stream_open_whole(const char *path, struct error *err);

/* Create a stream over a copy of these bytes. */
struct stream *stream_of_bytes(const char *bytes, size_t size);

/* A file that another file holds.  `check` is told of each piece once it is decompressed, the empty one at
 * the end included.  It returns 0, or -1 with err set to make the stream fail. */
struct supplier {
    byte_reader *read;
    int (*check)(void *context, size_t size, struct error *err);
    void *context;
};

struct stream *stream_of_supplier(const struct supplier *supplier);

void stream_close(struct stream *stream); /* accepts NULL */

/* Extend the window.  Return 1 if bytes were added, 0 at the end of the file, or -1 with err set if the file
 * is damaged or cut off. */
int stream_fill(struct stream *stream, struct error *err);

/* Extend the window to the end of the file.  Return 0, or -1 with err set. */
int stream_fill_all(struct stream *stream, struct error *err);

/* Return the window, which is valid until the next fill.  A NUL and PARSER_PADDING bytes follow it. */
const char *stream_window(const struct stream *stream, size_t *size);

void stream_consume(struct stream *stream, size_t size);

/* The size of the file as it is stored, or 0 for a pipe; and how much of that has been read. */
int64_t stream_file_size(const struct stream *stream);
int64_t stream_file_offset(const struct stream *stream);

/* The path that was given to stream_open, if opening it again gives the same bytes as the stream; or else
 * NULL. */
const char *stream_path(const struct stream *stream);

#endif
