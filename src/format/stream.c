#include "format/stream.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/vec.h"
#include "format/bounds.h"
#include "format/value.h"

enum { CHUNK_BYTES = 512 * 1024, CHUNKS = 4 };

struct chunk {
    char *bytes;
    size_t size;  /* 0 marks the end of the file */
    off_t offset; /* the position in the file after this chunk was read */
};

struct stream {
    struct byte_source *file; /* NULL for a stream made by stream_of_bytes */
    int descriptor;           /* or -1 */
    const char *path;
    struct supplier supplier;
    off_t file_size, offset; /* the size is 0 if it is unknown */
    const struct progress *progress;

    bool has_thread;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t moved;
    struct chunk chunks[CHUNKS];
    size_t filled, taken; /* the number of chunks read from the file, and moved to the window */
    bool closing;

    struct text window;
    size_t consumed;
};

static struct chunk *read_chunk(struct stream *stream)
{
    struct chunk *chunk = &stream->chunks[stream->filled % CHUNKS];
    if (!chunk->bytes)
        chunk->bytes = mem_resize(NULL, CHUNK_BYTES, 1);
    chunk->size = byte_source_read(stream->file, chunk->bytes, CHUNK_BYTES);
    chunk->offset = byte_source_offset(stream->file);
    return chunk;
}

static void *decompress(void *argument)
{
    struct stream *stream = argument;
    for (bool more = true; more;) {
        const struct chunk *chunk = read_chunk(stream);
        pthread_mutex_lock(&stream->lock);
        stream->filled++;
        pthread_cond_signal(&stream->moved);
        while (stream->filled - stream->taken == CHUNKS && !stream->closing)
            pthread_cond_wait(&stream->moved, &stream->lock);
        more = chunk->size > 0 && !stream->closing;
        pthread_mutex_unlock(&stream->lock);
    }
    return NULL;
}

static void release(struct stream *stream)
{
    for (size_t i = 0; i < CHUNKS; i++)
        free(stream->chunks[i].bytes);
    byte_source_close(stream->file);
    if (stream->descriptor >= 0)
        close(stream->descriptor);
    text_release(&stream->window);
    free(stream);
}

static void extend(struct text *window, const char *bytes, size_t size)
{
    vec_reserve(*window, window->len + size + PARSER_PADDING + 1);
    text_append(window, bytes, size);
    memset(window->at + window->len, 0, PARSER_PADDING + 1);
}

struct stream *stream_of_bytes(const char *bytes, size_t size)
{
    struct stream *stream = NEW(struct stream, 1);
    *stream = (struct stream){ .descriptor = -1,
                               .file_size = (off_t)size,
                               .lock = PTHREAD_MUTEX_INITIALIZER,
                               .moved = PTHREAD_COND_INITIALIZER };
    extend(&stream->window, bytes, size);
    return stream;
}

struct stream *stream_of_supplier(const struct supplier *supplier)
{
    struct stream *stream = stream_of_bytes("", 0);
    stream->supplier = *supplier;
    stream->file = byte_source_open(supplier->read, supplier->context);
    return stream;
}

static ssize_t read_descriptor(void *context, void *bytes, size_t size)
{
    return read(*(const int *)context, bytes, size);
}

struct stream *stream_open(const char *path, bool with_thread, const struct progress *progress,
                           struct error *err)
{
    int descriptor = same(path, "-") ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    struct stat status;
    if (descriptor < 0) {
        error_format(err, "cannot be read: %s; check the path and its permissions", strerror(errno));
        return NULL;
    }
    struct stream *stream = stream_of_bytes("", 0);
    stream->descriptor = descriptor;
    stream->file = byte_source_open(read_descriptor, &stream->descriptor);
    stream->file_size = fstat(descriptor, &status) || !S_ISREG(status.st_mode) ? 0 : status.st_size;
    stream->path = stream->file_size && !same(path, "-") ? path : NULL;
    stream->progress = progress;
    stream->has_thread = with_thread && pthread_create(&stream->thread, NULL, decompress, stream) == 0;
    return stream;
}

void stream_close(struct stream *stream)
{
    if (stream && stream->has_thread) {
        pthread_mutex_lock(&stream->lock);
        stream->closing = true;
        pthread_cond_signal(&stream->moved);
        pthread_mutex_unlock(&stream->lock);
        pthread_join(stream->thread, NULL);
    }
    if (stream)
        release(stream);
}

int stream_fill(struct stream *stream, struct error *err)
{
    if (!stream->file)
        return 0;
    if (!stream->has_thread && stream->filled == stream->taken) {
        read_chunk(stream);
        stream->filled++;
    }
    pthread_mutex_lock(&stream->lock);
    while (stream->filled == stream->taken)
        pthread_cond_wait(&stream->moved, &stream->lock);
    pthread_mutex_unlock(&stream->lock);
    const struct chunk *chunk = &stream->chunks[stream->taken % CHUNKS];
    if (stream->taken == 0 && chunk->offset != (off_t)chunk->size) /* it is gzipped */
        stream->path = NULL;
    stream->offset = chunk->offset;
    if (stream->supplier.check && stream->supplier.check(stream->supplier.context, chunk->size, err))
        return -1;
    if (chunk->size == 0)
        return byte_source_check_end(stream->file, err);

    struct text *window = &stream->window;
    window->len -= stream->consumed;
    if (stream->consumed)
        memmove(window->at, window->at + stream->consumed, window->len);
    stream->consumed = 0;
    extend(window, chunk->bytes, chunk->size);
    if (stream->file_size > 0)
        progress_report(stream->progress, "reading", (double)chunk->offset / (double)stream->file_size);

    pthread_mutex_lock(&stream->lock);
    stream->taken++;
    pthread_cond_signal(&stream->moved);
    pthread_mutex_unlock(&stream->lock);
    return 1;
}

int stream_fill_all(struct stream *stream, struct error *err)
{
    int status = 1;
    while (status > 0 && stream->window.len <= (size_t)LARGEST_TABLE_MIB << 20)
        status = stream_fill(stream, err);
    return status > 0 ? error_set(err, "the file is over %d MiB; split it", LARGEST_TABLE_MIB) : status;
}

struct stream *stream_open_whole(const char *path, struct error *err)
{
    static const struct progress unwatched = { 0 };
    struct stream *stream = stream_open(path, false, &unwatched, err);
    if (stream && stream_fill_all(stream, err) == 0)
        return stream;
    stream_close(stream);
    error_prepend(err, "%s", path);
    return NULL;
}

const char *stream_window(const struct stream *stream, size_t *size)
{
    *size = stream->window.len - stream->consumed;
    return stream->window.at + stream->consumed;
}

void stream_consume(struct stream *stream, size_t size)
{
    stream->consumed += size;
}

int64_t stream_file_size(const struct stream *stream)
{
    return stream->file_size;
}

int64_t stream_file_offset(const struct stream *stream)
{
    return stream->offset;
}

const char *stream_path(const struct stream *stream)
{
    return stream->path;
}
