#include "input/files.h"

#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>

#include "format/bounds.h"
#include "input/readers/event_tables.h"
#include "input/readers/openb.h"
#include "input/readers/text_files.h"
#include "input/readers/trace_file.h"
#include "input/readers/usage_table.h"
#include "input/sniff.h"
#include "input/stored_writes.h"

static int read_whole(struct trace_loader *loader, const char *name, struct stream *stream,
                      enum format format)
{
    struct reader *reader = &loader->reader;
    size_t size;
    if (stream_fill_all(stream, reader->decoder.err))
        return error_place(reader->decoder.err, "%s", name);
    const char *text = stream_window(stream, &size);
    if (format == FORMAT_USAGE)
        return read_usage_table(reader, name, text, size);
    if (format == FORMAT_SWF || format == FORMAT_SACCT)
        return (format == FORMAT_SWF ? read_swf : read_sacct)(reader, &loader->jobs, name, text, size);
    return (format == FORMAT_OPENB ? read_openb : read_event_table)(reader, name, text, size);
}

static int read_trace(struct reader *reader, const char *name)
{
    size_t first = reader->trace->writes.len;
    if (trace_file_read(reader, name))
        return -1;
    update_stored_writes(reader, first);
    return 0;
}

static int read_as(struct trace_loader *loader, const char *name, struct stream *stream, enum format format)
{
    struct reader *reader = &loader->reader;
    switch (format) {
    case FORMAT_TRACE:
        return read_trace(reader, name);
    case FORMAT_JSON:
        return read_json_file(reader, name, stream);
    case FORMAT_YAML:
        return read_yaml_file(reader, name, stream);
    case FORMAT_LEGACY_LOG:
        return error_set(reader->decoder.err,
                         "%s: this audit log is in the legacy text format, which does not record objects; "
                         "start the API server with --audit-log-format=json",
                         name);
    default:
        return read_whole(loader, name, stream, format);
    }
}

static bool has_extension(const char *name, const char *extensions)
{
    const char *dot = strrchr(name, '.');
    return dot && is_one_of(dot + 1, extensions);
}

/* Whether a file looks as if it holds objects or audit events, in case it turns out to be unreadable.  Helm
 * templates and archives do.  Documentation, pictures and a chart's values do not. */
static bool may_hold_objects(const char *name, const struct stream *stream, bool binary)
{
    size_t size;
    const char *text = stream_window(stream, &size);
    if (has_extension(name, "md rst adoc html sh py go png jpg jpeg gif svg ico pdf db"))
        return false;
    if (has_extension(name, "yaml yml") && (memmem(text, size, "{{", 2) || memmem(text, size, "\nkind:", 6)))
        return true;
    return binary || memmem(text, size, "auditID", 7) ||
           (memmem(text, size, "apiVersion", 10) &&
            (memmem(text, size, "kind:", 5) || memmem(text, size, "\"kind\"", 6)));
}

static void note_unread_file(struct trace_loader *loader, const char *name, bool binary)
{
    if (path_is_ignored(loader->ignored, name))
        reader_note(&loader->reader, NOTE_SKIPPED, name, IGNORED_NOTE);
    else if (binary)
        reader_note(&loader->reader, NOTE_UNREAD_FILE, name,
                    "files in a folder are not text, and are left out; unpack any archives that hold logs or "
                    "manifests, or give --ignore with their paths");
    else
        reader_note(
            &loader->reader, NOTE_UNREAD_FILE, name,
            "files in a folder could not be read, and may hold pods; render Helm templates with `helm "
            "template`, give a file by itself to see its error, or give --ignore with its path");
}

/* A folder may hold unrelated files.  So a file in a folder causes an error only if it is clearly input for
 * podsim. */
static int read_stream(struct trace_loader *loader, const char *name, struct stream *stream, bool in_folder)
{
    struct reader *reader = &loader->reader;
    struct detected_format detected;
    if (sniff(stream, &detected, reader->decoder.err))
        return error_place(reader->decoder.err, "%s", name);
    size_t before = reader->recognised;
    bool suspect = in_folder && may_hold_objects(name, stream, detected.binary);
    vec_push(reader->files, (struct log_file){ .first = reader->trace->writes.len, .from = NEVER });
    size_t unknown_before = reader->unknown.len;
    int status = read_as(loader, name, stream, detected.format);
    if (reader->unknown.len > unknown_before && path_is_ignored(loader->ignored, name)) {
        notes_add(&reader->trace->reading_notes, NOTE_SKIPPED,
                  (int64_t)(reader->unknown.len - unknown_before), name, IGNORED_NOTE);
        unknown_objects_keep(&reader->unknown, unknown_before);
    }
    vec_last(reader->files).end = reader->trace->writes.len;
    if (reader->recognised > before || (status && (detected.certain || !in_folder)))
        return status;
    if (!in_folder) {
        const char *slash = strrchr(name, '/');
        reader_note(reader, NOTE_WARNING, slash ? slash + 1 : name,
                    "files hold no audit events, objects or jobs, and add nothing to the trace; check the "
                    "command that wrote them");
        return 0;
    }
    if (suspect && (status || detected.binary))
        note_unread_file(loader, name, detected.binary);
    else
        reader_note(reader, NOTE_SKIPPED, strrchr(name, '/') + 1,
                    "files in a folder that hold no audit events or Kubernetes objects");
    return 0;
}

static int read_file(struct trace_loader *loader, const char *path, bool in_folder)
{
    struct reader *reader = &loader->reader;
    const char *name = same(path, "-") ? "standard input" : path;
    /* `kubectl cluster-info dump` saves container logs under this name.  They can contain anything, including
     * text that looks like input. */
    if (in_folder && same(strrchr(path, '/'), "/logs.txt")) {
        reader_note(reader, NOTE_SKIPPED, "logs.txt",
                    "files in a folder that hold no audit events or Kubernetes objects");
        return 0;
    }
    struct stream *stream = stream_open(path, !loader->one_thread, loader->progress, reader->decoder.err);
    int status =
        stream ? read_stream(loader, name, stream, in_folder) : error_place(reader->decoder.err, "%s", name);
    stream_close(stream);
    return status;
}

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

static int read_tree(struct trace_loader *loader, const char *path, int depth)
{
    struct reader *reader = &loader->reader;
    struct stat status;
    bool found = !same(path, "-") && stat(path, &status) == 0;
    if (!found || !S_ISDIR(status.st_mode))
        return depth && found && !S_ISREG(status.st_mode) ? 0 : read_file(loader, path, depth > 0);
    if (depth == DEEPEST_FOLDER)
        return error_set(reader->decoder.err,
                         "%s: folders nest over %d deep; look for a symbolic link that points to one of its "
                         "parent folders",
                         path, DEEPEST_FOLDER);
    struct dirent **entries;
    int count = scandir(path, &entries, is_visible, alphasort);
    if (count < 0)
        return error_set(reader->decoder.err, "%s: the folder cannot be listed: %s; check its permissions",
                         path, strerror(errno));
    int result = 0;
    for (int i = 0; i < count; i++) {
        struct text inner = { 0 };
        text_format(&inner, "%s%s%s", path, path[strlen(path) - 1] == '/' ? "" : "/", entries[i]->d_name);
        result = result ? result : read_tree(loader, text_string(&inner), depth + 1);
        text_release(&inner);
        free(entries[i]);
    }
    free(entries);
    return result;
}

int read_path(struct trace_loader *loader, const char *path)
{
    return read_tree(loader, path, 0);
}

int read_bytes(struct trace_loader *loader, const char *name, const char *bytes, size_t size)
{
    struct stream *stream = stream_of_bytes(bytes, size);
    int status = read_stream(loader, name, stream, false);
    stream_close(stream);
    return status;
}
