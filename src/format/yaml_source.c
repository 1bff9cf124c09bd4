#include "format/yaml_source.h"

#include "format/lines.h"

#define LOG_START "\n" CONTAINER_LOG_START
#define DUMP_END "\n" END_OF_DUMP
#define REDACTED "*" REDACTED_ENDING

/* Longer than any of the marks, so that none is missed at the end of the window. */
enum { LOOK_AHEAD = 64 };

/* Return 1 if the window has more than LOOK_AHEAD bytes, 0 if it reaches the end of the file, or -1. */
static int look_ahead(struct stream *stream, struct error *err)
{
    size_t size;
    int status = 1;
    while (status > 0 && (stream_window(stream, &size), size <= LOOK_AHEAD))
        status = stream_fill(stream, err);
    return status;
}

/* Consume everything before `mark`, or else everything. */
static int skip_to(struct stream *stream, const char *mark, struct error *err)
{
    for (;;) {
        size_t size;
        int status = look_ahead(stream, err);
        const char *text = stream_window(stream, &size);
        const char *found = memmem(text, size, mark, strlen(mark));
        stream_consume(stream, found ? (size_t)(found - text) : size - (status > 0 ? LOOK_AHEAD : 0));
        if (found || status <= 0)
            return MIN(status, 0);
    }
}

/* Return as look_ahead does. */
static int skip_logs(struct stream *stream, struct error *err)
{
    for (;;) {
        size_t size;
        int status = look_ahead(stream, err);
        const char *text = stream_window(stream, &size);
        bool is_log = starts_with(text, LOG_START);
        if (status < 0 || !(is_log || starts_with(text, DUMP_END)))
            return status;
        stream_consume(stream, 1);
        if ((is_log && skip_to(stream, CONTAINER_LOG_END, err)) || skip_to(stream, "\n", err))
            return -1;
    }
}

/* The offset of the first `mark` that starts before `limit`, or else `limit`. */
static size_t find(const char *text, size_t size, size_t limit, const char *mark)
{
    const char *found = memmem(text, MIN(size, limit + strlen(mark) - 1), mark, strlen(mark));
    return found ? (size_t)(found - text) : limit;
}

int yaml_source_read(struct stream *stream, unsigned char *buffer, size_t room, size_t *size,
                     struct error *err)
{
    size_t available;
    int status = skip_logs(stream, err);
    if (status < 0)
        return -1;
    const char *text = stream_window(stream, &available);
    *size = MIN(room, available - (status ? LOOK_AHEAD : 0));
    *size = find(text, available, find(text, available, *size, LOG_START), DUMP_END);
    memcpy(buffer, text, *size);
    for (size_t at = 0; (at += find(text + at, available - at, *size - at, REDACTED)) < *size; at++)
        buffer[at] = '_';
    stream_consume(stream, *size);
    return 0;
}
