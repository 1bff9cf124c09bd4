#include "input/files.h"

#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>

#include "format/bounds.h"
#include "input/prometheus/metric_files.h"
#include "input/readers/event_tables.h"
#include "input/readers/openb.h"
#include "input/readers/text_files.h"
#include "input/readers/trace_file.h"
#include "input/readers/usage_table.h"
#include "input/sniff.h"
#include "input/stored_writes.h"
#include "input/strays.h"

static int read_whole(struct trace_loader *loader, const char *name, struct stream *stream,
                      enum format format)
{
    struct reader *reader = &loader->reader;
    size_t size;
    if (stream_fill_all(stream, reader->decoder.err))
        return error_place(reader->decoder.err, "%s", name);
    const char *text = stream_window(stream, &size);
    if (format == FORMAT_DESCRIPTION)
        return read_description(reader, &loader->described, name, text, size);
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
    case FORMAT_METRICS_TEXT:
        return read_metrics_text(reader, name, stream);
    case FORMAT_METRICS_ANSWERS:
        return read_metrics_answers(reader, name, stream);
    case FORMAT_LEGACY_LOG:
        return error_set(reader->decoder.err,
                         "%s: this audit log is in the legacy text format, which does not record objects; "
                         "start the API server with --audit-log-format=json",
                         name);
    default:
        return read_whole(loader, name, stream, format);
    }
}

static void note_stray(struct trace_loader *loader, const char *name)
{
    reader_note(&loader->reader, NOTE_SKIPPED, strrchr(name, '/') + 1,
                "files in a folder or an archive that hold no audit events or Kubernetes objects");
}

static void note_omitted(struct trace_loader *loader, const char *name, const char *text)
{
    bool is_ignored =
        path_is_ignored(loader->ignored, name) || path_is_ignored(loader->ignored, loader->input);
    reader_note(&loader->reader, is_ignored ? NOTE_SKIPPED : NOTE_UNREAD_FILE, name,
                is_ignored ? IGNORED_NOTE : text);
}

/* Go on after a file of a folder or an archive has failed.  The error may quote the file, so no note has it.
 */
static int leave_out(struct trace_loader *loader, const char *name, bool may_matter)
{
    struct decoder *decoder = &loader->reader.decoder;
    decoder->failed = false;
    if (!may_matter) {
        note_stray(loader, name);
        return 0;
    }
    if (!*loader->first_fault.message)
        loader->first_fault = *decoder->err;
    note_omitted(
        loader, name,
        "files in a folder or an archive could not be read, and may hold pods; render Helm templates with "
        "`helm template`, give a file by itself to see its error, or give --ignore with its path");
    return 0;
}

/* For a file whose bytes cannot be had. */
static int fail_to_open(struct trace_loader *loader, const char *name, bool in_folder)
{
    error_prepend(loader->reader.decoder.err, "%s", name);
    bool may_matter = name_suggests_objects(name);
    return in_folder && (loader->reader.bundle_depth || !may_matter)
               ? leave_out(loader, name, may_matter || !loader->reader.bundle_depth)
               : -1;
}

static int read_stream(struct trace_loader *loader, const char *name, struct stream *stream, bool in_folder);

struct archive_place {
    struct trace_loader *loader;
    const char *name;
};

/* A link's target is a member of its own, unless it lies outside the archive. */
static bool leads_outside(const struct archive_member *member)
{
    const char *target = member->link;
    for (const char *slash = strchr(member->name, '/'); slash && starts_with(target, "../");
         slash = strchr(slash + 1, '/'))
        target += strlen("../");
    return *target == '/' || starts_with(target, "../");
}

static int read_member(void *context, const struct archive_member *member, struct error *err)
{
    const struct archive_place *archive = context;
    struct text name = { 0 };
    int status = 0;
    text_format(&name, "%s/%s", archive->name, member->name + (starts_with(member->name, "./") ? 2 : 0));
    if (is_hidden_member(member->name) || is_container_log(name.at)) {
        note_stray(archive->loader, name.at);
    } else if (member->link) {
        error_format(err, "%s: this is a link to a file outside the archive; make it with `tar -h`", name.at);
        leave_out(archive->loader, name.at, leads_outside(member) && name_suggests_objects(name.at));
    } else {
        status = read_stream(archive->loader, name.at, member->stream, true);
    }
    text_release(&name);
    return status;
}

static int read_archive(struct trace_loader *loader, const char *name, struct stream *stream, bool in_folder)
{
    loader->reader.bundle_depth++;
    int status = archive_each_member(name, stream, &loader->unpacking, read_member,
                                     &(struct archive_place){ loader, name }, loader->reader.decoder.err);
    loader->reader.bundle_depth--;
    return status && in_folder && !loader->unpacking.is_past_limit ? leave_out(loader, name, true) : status;
}

static int read_content(struct trace_loader *loader, const char *name, struct stream *stream,
                        const struct detected_format *detected, bool in_bundle)
{
    struct reader *reader = &loader->reader;
    if (detected->refusal)
        return error_set(reader->decoder.err, "%s: %s", name, detected->refusal);
    vec_push(
        reader->files,
        (struct log_file){ .first = reader->trace->writes.len, .from = NEVER, .is_in_bundle = in_bundle });
    size_t unknown_before = reader->unknown.len;
    int status = read_as(loader, name, stream, detected->format);
    if (reader->unknown.len > unknown_before && path_is_ignored(loader->ignored, name)) {
        notes_add(&reader->trace->reading_notes, NOTE_SKIPPED,
                  (int64_t)(reader->unknown.len - unknown_before), name, IGNORED_NOTE);
        unknown_objects_keep(&reader->unknown, unknown_before);
    }
    vec_last(reader->files).end = reader->trace->writes.len;
    coverage_add_file(&loader->coverage, reader, name);
    return status;
}

/* A folder may hold unrelated files.  So a file in a folder causes an error only if it is clearly input for
 * podsim, and not part of a bundle. */
static int read_among_others(struct trace_loader *loader, const char *name, struct stream *stream,
                             const struct detected_format *detected)
{
    struct reader *reader = &loader->reader;
    size_t size;
    const char *text = stream_window(stream, &size);
    bool is_general = detected->format == FORMAT_YAML || detected->format == FORMAT_JSON || detected->refusal;
    if (is_general && is_unrelated_log(name, text, size, loader->reader.bundle_depth))
        return leave_out(loader, name, false);
    if (reports_failed_listing(name, text)) {
        note_omitted(loader, name,
                     "kinds of object could not be listed for the support bundle, and may matter; add "
                     "them with `kubectl get -A -o yaml`, or give --ignore with the file's path");
        return 0;
    }
    bool in_bundle = loader->reader.bundle_depth || is_from_cluster(text, size);
    bool suspect = may_hold_objects(name, text, size, detected);
    size_t before = reader->recognised;
    int status = size == 0 && in_bundle && suspect
                     ? error_set(reader->decoder.err, "%s: the file is empty", name)
                     : read_content(loader, name, stream, detected, in_bundle);
    bool is_input = reader->recognised > before;
    if (status ? !in_bundle && (is_input || detected->certain) : is_input)
        return status;
    return leave_out(loader, name, status && (is_input || suspect || (detected->certain && !is_general)));
}

static int read_stream(struct trace_loader *loader, const char *name, struct stream *stream, bool in_folder)
{
    struct reader *reader = &loader->reader;
    struct detected_format detected;
    if (sniff(stream, &detected, reader->decoder.err))
        return fail_to_open(loader, name, in_folder);
    if (detected.format == FORMAT_ARCHIVE) {
        loader->has_members = true;
        return read_archive(loader, name, stream, in_folder);
    }
    if (in_folder)
        return read_among_others(loader, name, stream, &detected);
    size_t before = reader->recognised;
    int status = read_content(loader, name, stream, &detected, false);
    const char *slash = strrchr(name, '/');
    if (status == 0 && reader->recognised == before)
        reader_note(reader, NOTE_WARNING, slash ? slash + 1 : name,
                    "files hold no audit events, objects or jobs, and add nothing to the trace; check the "
                    "command that wrote them");
    return status;
}

static const char *name_of(const char *path)
{
    return same(path, "-") ? "standard input" : path;
}

static int read_file(struct trace_loader *loader, const char *path, bool in_folder)
{
    if (in_folder && is_container_log(path))
        return leave_out(loader, path, false);
    struct stream *stream =
        stream_open(path, !loader->one_thread, loader->progress, loader->reader.decoder.err);
    int status = stream ? read_stream(loader, name_of(path), stream, in_folder)
                        : fail_to_open(loader, name_of(path), in_folder);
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
    bool is_bundle = false;
    for (int i = 0; i < count; i++)
        is_bundle |= is_sign_of_bundle(entries[i]->d_name);
    loader->has_members = true;
    loader->reader.bundle_depth += is_bundle;
    for (int i = 0; i < count; i++) {
        struct text inner = { 0 };
        text_format(&inner, "%s%s%s", path, path[strlen(path) - 1] == '/' ? "" : "/", entries[i]->d_name);
        result = result ? result : read_tree(loader, text_string(&inner), depth + 1);
        text_release(&inner);
        free(entries[i]);
    }
    loader->reader.bundle_depth -= is_bundle;
    free(entries);
    return result;
}

static int refuse_useless(const struct trace_loader *loader, const char *name)
{
    const char *fault = loader->first_fault.message;
    if (*fault)
        return error_set(loader->reader.decoder.err, "%s: nothing in it can be used: %s", name, fault);
    return error_set(
        loader->reader.decoder.err,
        "%s: nothing in it can be used, as no file holds nodes, pods, workloads or audit events; check "
        "the path, or give `kubectl get nodes,pods -A -o yaml`",
        name);
}

/* `stream` is NULL for a path. */
static int read_input(struct trace_loader *loader, const char *path, struct stream *stream)
{
    size_t before = loader->reader.recognised;
    loader->input = name_of(path);
    loader->has_members = false;
    loader->first_fault.message[0] = '\0';
    if (stream ? read_stream(loader, path, stream, false) : read_tree(loader, path, 0))
        return -1;
    coverage_end_input(&loader->coverage, &loader->reader, loader->input);
    if (loader->has_members && !loader->folder)
        loader->folder = loader->input;
    return loader->has_members && loader->reader.recognised == before ? refuse_useless(loader, loader->input)
                                                                      : 0;
}

int read_path(struct trace_loader *loader, const char *path)
{
    return read_input(loader, path, NULL);
}

int read_bytes(struct trace_loader *loader, const char *name, const char *bytes, size_t size)
{
    struct stream *stream = stream_of_bytes(bytes, size);
    int status = read_input(loader, name, stream);
    stream_close(stream);
    return status;
}

int finish_files(struct trace_loader *loader)
{
    coverage_note(&loader->coverage, &loader->reader, loader->ignored);
    return described_nodes_finish(&loader->reader, &loader->described);
}

int check_files_were_useful(const struct trace_loader *loader)
{
    const struct trace *trace = loader->reader.trace;
    bool has_something = trace->writes.len || trace->log_events || trace->usage.rows.len ||
                         trace->reported_events.len || loader->reader.unknown.len;
    return loader->folder && !has_something ? refuse_useless(loader, loader->folder) : 0;
}

void release_files(struct trace_loader *loader)
{
    described_nodes_release(&loader->described);
    coverage_release(&loader->coverage);
}
