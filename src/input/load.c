#include "input/load.h"

#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>

#include "input/bounds.h"
#include "input/fold.h"
#include "input/sniff.h"
#include "input/trace_file.h"

static int read_whole(struct reader *reader, const char *name, struct stream *stream, enum format format)
{
    size_t size;
    if (stream_fill_all(stream, reader->decoder.err))
        return error_place(reader->decoder.err, "%s", name);
    const char *text = stream_window(stream, &size);
    (void)format;
    return read_event_table(reader, name, text, size);
}

static int read_as(struct reader *reader, const char *name, struct stream *stream, enum format format)
{
    switch (format) {
    case FORMAT_TRACE:
        return trace_file_read(reader, name);
    case FORMAT_JSON:
        return read_json_file(reader, name, stream);
    case FORMAT_YAML:
        return read_yaml_file(reader, name, stream);
    case FORMAT_LEGACY_LOG:
        return error_set(reader->decoder.err,
                         "%s: this audit log is in the legacy text format, which has no "
                         "objects; start the API server with --audit-log-format=json",
                         name);
    default:
        return read_whole(reader, name, stream, format);
    }
}

/* In a folder, a failure is the user's concern only if the file is plainly meant for us. */
static int read_stream(struct reader *reader, const char *name, struct stream *stream, bool in_folder)
{
    struct guess guess;
    if (sniff(stream, &guess, reader->decoder.err))
        return error_place(reader->decoder.err, "%s", name);
    size_t before = reader->recognised;
    vec_push(reader->parts, (struct log_part){ .first = reader->trace->writes.len, .from = NEVER });
    int status = read_as(reader, name, stream, guess.format);
    vec_last(reader->parts).end = reader->trace->writes.len;
    if (!in_folder || reader->recognised > before || (status && guess.certain))
        return status;
    reader_note(reader, guess.packed ? NOTE_WARNING : NOTE_SKIPPED, strrchr(name, '/') + 1,
                guess.packed ? "files in a folder are not text, and are left out; unpack any that hold logs"
                             : "files in a folder that hold no audit events or objects");
    return 0;
}

static int read_file(struct reader *reader, const char *path, bool in_folder, const struct progress *progress)
{
    const char *name = same(path, "-") ? "standard input" : path;
    /* `kubectl cluster-info dump` saves containers' output under this name, and that can be anything. */
    if (in_folder && same(strrchr(path, '/'), "/logs.txt")) {
        reader_note(reader, NOTE_SKIPPED, "logs.txt",
                    "files in a folder that hold no audit events or objects");
        return 0;
    }
    struct stream *stream = stream_open(path, progress, reader->decoder.err);
    int status =
        stream ? read_stream(reader, name, stream, in_folder) : error_place(reader->decoder.err, "%s", name);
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
    struct trace *trace = reader->trace;
    struct admission admission;
    script lines = { 0 };
    align_clocks(reader);
    if (fold_timeline(trace, &lines, reader->decoder.err))
        return -1;
    fold_names(trace, &lines);
    fold_changes(reader, &lines);
    fold_selections(reader, &lines);
    fold_objects(trace, &lines, &reader->decoder);
    admission_init(&admission, trace, &reader->decoder);
    fold_pods(&admission, &lines);
    distil_demand(&admission);
    admission_release(&admission);
    vec_release(lines);
    return reader->decoder.failed ? -1 : 0;
}

static struct trace *finish(struct reader *reader, const char *name, int status)
{
    struct error *err = reader->decoder.err;
    if (status == 0 && fold(reader))
        status = error_place(err, "%s", name);
    decoder_release(&reader->decoder);
    vec_release(reader->parts);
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
    struct stream *stream = stream_of_bytes(text, strlen(text));
    int status = read_stream(&reader, name, stream, false);
    stream_close(stream);
    return finish(&reader, name, status);
}
