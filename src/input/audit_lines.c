/* audit_lines.c - a log with an event a line, read in memory that follows the longest line */
#include "input/reader.h"

/* Whatever stands before a line's first brace (a byte order mark, a node's name, NULs) is not the record. */
static const char *record_start(const char *line, size_t size)
{
    return memchr(line, '{', size);
}

bool starts_audit_lines(const char *bytes, size_t size)
{
    const char *end = bytes + size;
    const char *start = record_start(bytes, size);
    if (!start || memchr(bytes, '[', (size_t)(start - bytes)))
        return false;
    const char *newline = memchr(start, '\n', (size_t)(end - start));
    return memmem(start, (size_t)((newline ? newline : end) - start), "\"auditID\"", strlen("\"auditID\""));
}

static int read_record(struct reader *reader, struct value root)
{
    if (is_audit_event(root))
        return read_audit_event(reader, root);
    if (!same(text_at(root, "kind"), "EventList"))
        return read_manifest(reader, root, "");
    EACH_CHILD (item, value_at(root, "items"))
        if (read_record(reader, item.value))
            return -1;
    return 0;
}

static int read_line(struct reader *reader, struct parser *parser, const char *line, size_t size,
                     bool complete)
{
    const char *start = record_start(line, size);
    struct value root;
    if (!start && strspn(line, " \t\r") >= size)
        return 0;
    const char *problem = start ? parser_parse_padded(parser, start, size - (size_t)(start - line), &root)
                                : "it holds no object";
    if (!problem)
        return read_record(reader, root);
    if (complete || !reader->trace->log_events)
        return error_set(reader->decoder.err, "the line is not valid JSON (%s); mend it or delete it",
                         problem);
    notes_add(&reader->trace->reading_notes, NOTE_WARNING, 1, "",
              "logs end in a line that is cut off, which is left out");
    return 0;
}

int read_audit_lines(struct reader *reader, const char *name, struct stream *stream)
{
    struct parser *parser = parser_create();
    size_t number = 1;
    size_t searched = 0;
    int status = 1;
    while (status > 0) {
        size_t size;
        const char *line = stream_window(stream, &size);
        const char *newline = memchr(line + searched, '\n', size - searched);
        if (newline) {
            if (read_line(reader, parser, line, (size_t)(newline - line), true))
                status = -1;
            else
                number++;
            stream_consume(stream, (size_t)(newline - line) + 1);
            searched = 0;
        } else {
            searched = size;
            status = stream_fill(stream, reader->decoder.err);
            if (status == 0)
                status = read_line(reader, parser, line, size, false);
        }
    }
    parser_destroy(parser);
    return status ? error_place(reader->decoder.err, "%s:%zu", name, number) : 0;
}
