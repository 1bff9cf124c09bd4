#include "input/load.h"

#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>

#include "input/documents.h"
#include "input/fold.h"
#include "input/trace_file.h"

enum { DEEPEST_FOLDER = 16 };

static int read_document(void *context, struct value document, const char *implied_kind, struct error *err)
{
    (void)err; /* it is the decoder's */
    return is_audit_event(document) ? read_audit_event(context, document)
                                    : read_manifest(context, document, implied_kind);
}

static int read_stream(struct reader *reader, const char *path, const char *name, struct stream *stream)
{
    struct error *err = reader->decoder.err;
    size_t size;
    if (stream_fill(stream, err) < 0)
        return error_place(err, "%s", name);
    const char *start = stream_window(stream, &size);
    if (starts_trace_file(start, size))
        return trace_file_read(reader, path);
    if (starts_audit_lines(start, size))
        return read_audit_lines(reader, name, stream);
    if (stream_fill_all(stream, err))
        return error_place(err, "%s", name);
    start = stream_window(stream, &size);
    return documents_read(name, start, size, read_document, reader, err);
}

/* In a folder, a failure is the user's concern only if the file is plainly meant for us. */
static bool is_meant_for_us(const struct stream *stream)
{
    size_t size;
    const char *start = stream_window(stream, &size);
    return size == 0 || starts_trace_file(start, size) || starts_audit_lines(start, size) ||
           memmem(start, size, "apiVersion", strlen("apiVersion"));
}

static int read_file(struct reader *reader, const char *path, bool in_folder, const struct progress *progress)
{
    const char *name = same(path, "-") ? "standard input" : path;
    struct stream *stream = stream_open(path, progress, reader->decoder.err);
    if (!stream)
        return error_place(reader->decoder.err, "%s", name);
    size_t before = reader->recognised;
    int status = read_stream(reader, path, name, stream);
    if (in_folder && reader->recognised == before && (status == 0 || !is_meant_for_us(stream))) {
        notes_add(&reader->trace->reading_notes, NOTE_SKIPPED, 1, strrchr(path, '/') + 1,
                  "files in a folder that hold no audit events or objects");
        status = 0;
    }
    stream_close(stream);
    return status;
}

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

static int read_path(struct reader *reader, const char *path, int depth, const struct progress *progress)
{
    struct stat status;
    bool found = !same(path, "-") && stat(path, &status) == 0;
    if (!found || !S_ISDIR(status.st_mode))
        return depth && found && !S_ISREG(status.st_mode) ? 0 : read_file(reader, path, depth > 0, progress);
    if (depth == DEEPEST_FOLDER)
        return error_set(reader->decoder.err, "%s: folders nest over %d deep; look for a link that loops",
                         path, DEEPEST_FOLDER);
    struct dirent **entries;
    int count = scandir(path, &entries, is_visible, alphasort);
    if (count < 0)
        return error_set(reader->decoder.err, "%s: cannot be listed: %s; check its permissions", path,
                         strerror(errno));
    int result = 0;
    for (int i = 0; i < count; i++) {
        struct text inner = { 0 };
        text_format(&inner, "%s%s%s", path, path[strlen(path) - 1] == '/' ? "" : "/", entries[i]->d_name);
        result = result ? result : read_path(reader, text_string(&inner), depth + 1, progress);
        text_release(&inner);
        free(entries[i]);
    }
    free(entries);
    return result;
}

static void begin(struct reader *reader, struct error *err)
{
    *reader = (struct reader){ .trace = trace_create() };
    decoder_init(&reader->decoder, &reader->trace->catalog, err);
}

static int fold(struct reader *reader)
{
    struct admission admission;
    fold_timeline(reader->trace);
    fold_objects(reader->trace, &reader->decoder);
    admission_init(&admission, reader->trace, &reader->decoder);
    fold_pods(&admission);
    distil_demand(&admission);
    admission_release(&admission);
    return reader->decoder.failed ? -1 : 0;
}

static struct trace *finish(struct reader *reader, const char *name, int status)
{
    struct error *err = reader->decoder.err;
    if (status == 0 && fold(reader))
        status = error_place(err, "%s", name);
    decoder_release(&reader->decoder);
    if (status == 0)
        return reader->trace;
    trace_destroy(reader->trace);
    return NULL;
}

struct trace *trace_load(const char *const *paths, size_t count, const struct progress *progress,
                         struct error *err)
{
    struct reader reader;
    int status = 0;
    begin(&reader, err);
    for (size_t i = 0; i < count && status == 0; i++)
        status = read_path(&reader, paths[i], 0, progress);
    return finish(&reader, count ? paths[0] : "", status);
}

struct trace *trace_load_text(const char *name, const char *text, struct error *err)
{
    struct reader reader;
    begin(&reader, err);
    return finish(&reader, name, documents_read_text(name, text, read_document, &reader, err));
}
