#include "input/readers/trace_file.h"

#include <errno.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/whole_file.h"
#include "format/columns.h"

#define VERSION_ATTRIBUTE "podsim_trace_version"
#define GENERATED_ATTRIBUTE "generated"

struct note_row {
    uint8_t kind, id;
    sym text, example;
    int64_t count;
};

struct pod_row {
    sym namespace, name, node, outcome;
    usec created, bound, started, ended;
};

/* clang-format off */
#define WRITE_AS(name, field, type) { name, COLUMN_##type, offsetof(struct write, field) }
#define WRITE(field, type) WRITE_AS(#field, field, type)
static const struct column write_columns[] = {
    WRITE(time, I64), WRITE(received, I64), WRITE(id, HASH), WRITE(uid, HASH),
    WRITE(source, U8), WRITE(verb, U8), WRITE_AS("kind", stored_code, U8),
    WRITE(phase, U8), WRITE(flags, U8), WRITE(replicas, I32),
    WRITE_AS("type", stored_kind, TEXT),
    WRITE(namespace, TEXT), WRITE(name, TEXT), WRITE(owner_kind, TEXT), WRITE(owner_name, TEXT),
    WRITE(client, TEXT), WRITE(labels, TEXT), WRITE(annotations, TEXT), WRITE(body, TEXT),
    WRITE(pod_labels, TEXT), WRITE(pod_annotations, TEXT), WRITE(pod_spec, TEXT), WRITE(revision, U64),
    WRITE(duration, I64), WRITE(node, TEXT), WRITE(nominated, TEXT), WRITE(message, TEXT), WRITE(reason, TEXT),
    WRITE(created, I64), WRITE(scheduled, I64), WRITE(started, I64), WRITE(finished, I64), WRITE(deleted, I64),
    WRITE(version, U64), WRITE(patch, TEXT), /* added in format version 2 */
    /* added in format version 3 */
    WRITE(readiness, U8), WRITE(restarted, U8), WRITE(readiness_changed, I64), WRITE(release, I32),
    WRITE(status_replicas, I32),
};

#define NOTE(field, type) { #field, COLUMN_##type, offsetof(struct note_row, field) }
static const struct column note_columns[] = {
    NOTE(kind, U8), NOTE(text, TEXT), NOTE(example, TEXT), NOTE(count, I64),
    NOTE(id, U8), /* older files lack this column */
};

#define POD(field, type) { #field, COLUMN_##type, offsetof(struct pod_row, field) }
static const struct column pod_columns[] = {
    POD(namespace, TEXT), POD(name, TEXT), POD(node, TEXT), POD(outcome, TEXT),
    POD(created, I64), POD(bound, I64), POD(started, I64), POD(ended, I64),
};

#define USAGE(name, field, type) { name, COLUMN_##type, offsetof(struct usage_row, field) }
static const struct column usage_columns[] = {
    USAGE("time", time, I64), USAGE("dated", dated, U8), USAGE("namespace", namespace, TEXT), USAGE("workload", workload, TEXT),
    USAGE("cpu", amounts[RESOURCE_CPU], I64), USAGE("memory", amounts[RESOURCE_MEMORY], I64),
};
#define EVENT(field, type) { #field, COLUMN_##type, offsetof(struct reported_event, field) }
static const struct column event_columns[] = {
    EVENT(time, I64), EVENT(id, HASH), EVENT(uid, HASH), EVENT(namespace, TEXT), EVENT(name, TEXT),
    EVENT(source, TEXT), EVENT(reason, TEXT), EVENT(message, TEXT), EVENT(count, I32),
};
/* clang-format on */

static const struct column_table writes_table = { "writes", sizeof(struct write), write_columns,
                                                  ARRAY_LEN(write_columns) };
static const struct column_table notes_table = { "notes", sizeof(struct note_row), note_columns,
                                                 ARRAY_LEN(note_columns) };
static const struct column_table pods_table = { "pods", sizeof(struct pod_row), pod_columns,
                                                ARRAY_LEN(pod_columns) };
static const struct column_table usage_table = { "usage", sizeof(struct usage_row), usage_columns,
                                                 ARRAY_LEN(usage_columns) };
static const struct column_table events_table = { "events", sizeof(struct reported_event), event_columns,
                                                  ARRAY_LEN(event_columns) };

bool starts_trace_file(const char *bytes, size_t size)
{
    return size >= 8 && memcmp(bytes, "\x89HDF\r\n\x1a\n", 8) == 0;
}

/* By default HDF5 prints its errors.  Its clean-up at exit also crashes after a failed write.  Turn both
 * off. */
static void silence_library(void)
{
    H5dont_atexit();
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
}

static bool is_valid_time(usec time)
{
    return time > -100 * LONGEST && time < 100 * LONGEST;
}

static bool is_valid_write(const struct write *write)
{
    const usec stated[] = { write->duration, write->created, write->scheduled,        write->started,
                            write->finished, write->deleted, write->readiness_changed };
    bool valid = is_valid_time(write->time) && is_valid_time(write->received) && write->duration >= 0;
    for (size_t i = 0; i < ARRAY_LEN(stated); i++)
        valid &= stated[i] == NEVER || is_valid_time(stated[i]);
    valid &= write->release >= 0 && write->release <= LAST_VERSION;
    return valid && write->source < SOURCES && write->verb < VERBS && write->stored_code <= KIND_CODE_OTHER &&
           write->phase < PHASES && write->readiness < READINESSES && write->replicas >= 0 &&
           write->replicas <= MOST_REPLICAS;
}

/* Set the write's kind from its stored code and name.  For a kind that only a later podsim knows, count a
 * warning and return false. */
static bool find_stored_kind(struct trace *trace, struct write *write)
{
    const char *name = catalog_text(&trace->catalog, write->stored_kind);
    write->kind = (uint8_t)(write->stored_code == KIND_CODE_OTHER ? kind_qualified_as(name)
                                                                  : kind_with_code(write->stored_code));
    if (write->kind == KIND_OTHER)
        notes_add(&trace->reading_notes, NOTE_INCOMPLETE_INPUT, 1, name,
                  "changes in the trace file are to kinds that this podsim does not know, and are left out; "
                  "use a newer podsim");
    return write->kind != KIND_OTHER;
}

static bool read_writes(struct reader *reader, struct column_file *file, int64_t version)
{
    struct column_table table = writes_table;
    table.column_count -= (version < 2 ? 2U : 0) + (version < 3 ? 5U : 0);
    struct trace *trace = reader->trace;
    trace->predates_releases |= version < 3;
    void *rows;
    size_t count;
    bool valid = columns_read(file, &table, &rows, &count);
    uint64_t earlier_manifests = reader->position;
    vec_reserve(trace->writes, trace->writes.len + count);
    for (size_t row = 0; valid && row < count; row++) {
        struct write write = ((struct write *)rows)[row];
        if (version < 3)
            write.readiness_changed = NEVER;
        valid = is_valid_write(&write);
        if (write.source == SOURCE_MANIFEST) {
            write.id += earlier_manifests;
            reader->position = MAX(reader->position, write.id);
        }
        if (valid && find_stored_kind(trace, &write))
            vec_push(trace->writes, write);
    }
    free(rows);
    return valid;
}

/* Older trace files do not store note identifiers, so recognise their notes by text.  These are the texts in
 * those files.  Do not change them when podsim's notes are reworded. */
static enum note_id id_from_text(enum note_id kind, const char *text)
{
    if (starts_with(text, "objects have the field"))
        return NOTE_UNKNOWN_FIELD;
    if (starts_with(text, "objects of kind"))
        return kind == NOTE_SKIPPED ? NOTE_UNNEEDED_KIND : NOTE_UNKNOWN_KIND;
    return same(text, "failed pod creations") ? NOTE_FAILED_POD_CREATIONS : kind;
}

static bool read_notes(struct trace *trace, struct column_file *file)
{
    void *rows;
    size_t count;
    struct column_table table = notes_table;
    bool has_ids = H5Lexists(file->file, "notes/id", H5P_DEFAULT) > 0;
    table.column_count -= !has_ids;
    bool valid = columns_read(file, &table, &rows, &count);
    for (size_t row = 0; valid && row < count; row++) {
        const struct note_row *note = (struct note_row *)rows + row;
        valid = note->kind < NOTE_KINDS;
        const char *text = catalog_text(&trace->catalog, note->text);
        enum note_id id = !has_ids              ? id_from_text(note->kind, text)
                          : note->id < NOTE_IDS ? note->id
                                                : note->kind;
        if (valid)
            notes_add(&trace->reading_notes, id, note->count, catalog_text(&trace->catalog, note->example),
                      text);
    }
    free(rows);
    return valid;
}

/* Only a trace that has usage has the table. */
static bool read_usage(struct trace *trace, struct column_file *file)
{
    htri_t exists = H5Lexists(file->file, usage_table.name, H5P_DEFAULT);
    if (exists <= 0)
        return exists == 0;
    void *rows;
    size_t count;
    bool valid = columns_read(file, &usage_table, &rows, &count);
    for (size_t index = 0; valid && index < count; index++) {
        const struct usage_row *row = (struct usage_row *)rows + index;
        valid = is_valid_time(row->time);
        for (size_t resource = 0; resource < USAGE_RESOURCES; resource++)
            valid &=
                row->amounts[resource] >= USAGE_UNKNOWN && row->amounts[resource] <= LARGEST_QUANTITY / 1000;
        vec_push(trace->usage.rows, *row);
    }
    free(rows);
    return valid;
}

/* Only a trace that has Events has the table. */
static bool read_events(struct trace *trace, struct column_file *file)
{
    htri_t exists = H5Lexists(file->file, events_table.name, H5P_DEFAULT);
    if (exists <= 0)
        return exists == 0;
    void *rows;
    size_t count;
    bool valid = columns_read(file, &events_table, &rows, &count);
    for (size_t index = 0; valid && index < count; index++) {
        vec_push(trace->reported_events, ((struct reported_event *)rows)[index]);
        valid = is_valid_time(vec_last(trace->reported_events).time);
    }
    free(rows);
    return valid;
}

static bool read_log_range(struct trace *trace, struct column_file *file)
{
    int64_t events = 0;
    usec from = 0;
    usec to = 0;
    if (!columns_read_number(file, "log_events", &events) || !columns_read_number(file, "log_from", &from) ||
        !columns_read_number(file, "log_to", &to))
        return false;
    trace->log_events += events;
    trace->log_from = MIN(trace->log_from, from);
    trace->log_to = MAX(trace->log_to, to);
    return events == 0 || (is_valid_time(from) && is_valid_time(to));
}

/* HDF5 does not say why it could not open a file.  Return the errno with which its lock fails, or 0. */
static int lock_problem(const char *path)
{
    struct stat status;
    int descriptor =
        stat(path, &status) == 0 && S_ISREG(status.st_mode) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (descriptor < 0)
        return 0;
    int problem = flock(descriptor, LOCK_SH | LOCK_NB) ? errno : 0;
    close(descriptor);
    return problem;
}

static int refuse_unreadable(const char *path, struct error *err)
{
    if (errno == ENOMEM)
        mem_exhausted();
    int problem = lock_problem(path);
    if (problem == EWOULDBLOCK)
        return error_set(
            err, "%s: the trace file is locked by another program; close it there, or give a copy", path);
    if (problem)
        return error_set(err,
                         "%s: the trace file cannot be locked on this file system (%s); set the environment "
                         "variable HDF5_USE_FILE_LOCKING=FALSE",
                         path, strerror(problem));
    return error_set(err,
                     "%s: the trace file is damaged, cut off, compressed or piped; give the "
                     "uncompressed file by its path, or import it again",
                     path);
}

int trace_file_read(struct reader *reader, const char *path)
{
    struct error *err = reader->decoder.err;
    silence_library();
    errno = 0;
    struct column_file file = { .file = H5Fopen(path, H5F_ACC_RDONLY, H5P_DEFAULT) };
    int64_t version = 0;
    int status = 0;
    bool versioned = columns_read_number(&file, VERSION_ATTRIBUTE, &version);
    if (file.file >= 0 && H5Aexists(file.file, VERSION_ATTRIBUTE) == 0)
        status =
            error_set(err, "%s: this HDF5 file is not a podsim trace; make one with `podsim import`", path);
    else if (version > TRACE_FORMAT_VERSION)
        status = error_set(
            err, "%s: the trace has format version %lld, and this podsim reads up to %d; use a newer podsim",
            path, (long long)version, TRACE_FORMAT_VERSION);
    else if (!versioned || !columns_read_strings(&file, &reader->trace->catalog.symbols) ||
             !read_writes(reader, &file, version) || !read_notes(reader->trace, &file) ||
             !read_usage(reader->trace, &file) || !read_events(reader->trace, &file) ||
             !read_log_range(reader->trace, &file))
        status = refuse_unreadable(path, err);
    columns_close(&file);
    reader->recognised++;
    return status;
}

static bool write_writes(struct trace *trace, struct column_file *file)
{
    EACH (write, trace->writes) {
        write->stored_code = kind_code(write->kind);
        write->stored_kind = write->stored_code == KIND_CODE_OTHER
                                 ? catalog_intern(&trace->catalog, kind_qualified(write->kind).text)
                                 : 0;
    }
    return columns_write(file, &writes_table, trace->writes.at, trace->writes.len);
}

static bool write_notes(struct trace *trace, struct column_file *file)
{
    VEC(struct note_row) rows = { 0 };
    EACH (note, trace->reading_notes)
        vec_push(rows, (struct note_row){ (uint8_t)note->kind, (uint8_t)note->id,
                                          catalog_intern(&trace->catalog, note->text),
                                          catalog_intern(&trace->catalog, note->example), note->count });
    bool written = columns_write(file, &notes_table, rows.at, rows.len);
    vec_release(rows);
    return written;
}

/* The pods table is only for users' own tools, such as h5py.  podsim rebuilds the pods from the writes. */
static bool write_pods(struct trace *trace, struct column_file *file)
{
    VEC(struct pod_row) rows = { 0 };
    EACH (pod, trace->history.pods)
        vec_push(rows,
                 (struct pod_row){ pod->namespace, pod->name,
                                   pod->node == NONE ? 0 : trace->catalog.names[KIND_NODE].at[pod->node].name,
                                   catalog_intern(&trace->catalog, outcome_name(pod->outcome)), pod->created,
                                   pod->bound, pod->started, pod->ended });
    bool written = columns_write(file, &pods_table, rows.at, rows.len);
    vec_release(rows);
    return written;
}

/* Write the trace to an unlinked temporary file, and return that file open for reading, or NULL on failure.
 * HDF5 can only create a file by name, so `path` exists briefly. */
static FILE *write_draft(struct trace *trace, enum trace_maker maker, const char *path)
{
    hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_libver_bounds(access, H5F_LIBVER_V110, H5F_LIBVER_V110); /* this version checksums its metadata */
    struct column_file file = { .file = H5Fcreate(path, H5F_ACC_TRUNC, H5P_DEFAULT, access) };
    FILE *draft = file.file >= 0 ? fopen(path, "r") : NULL;
    int cause = errno;
    unlink(path);
    H5Pclose(access);
    errno = cause;
    bool written =
        draft && columns_write_number(&file, VERSION_ATTRIBUTE, TRACE_FORMAT_VERSION) &&
        (maker != TRACE_GENERATED || columns_write_number(&file, GENERATED_ATTRIBUTE, 1)) &&
        columns_write_number(&file, "log_events", trace->log_events) &&
        columns_write_number(&file, "log_from", trace->log_from) &&
        columns_write_number(&file, "log_to", trace->log_to) &&
        columns_write_number(&file, "origin", trace->origin) && write_writes(trace, &file) &&
        write_notes(trace, &file) && write_pods(trace, &file) &&
        (trace->usage.rows.len == 0 ||
         columns_write(&file, &usage_table, trace->usage.rows.at, trace->usage.rows.len)) &&
        (trace->reported_events.len == 0 ||
         columns_write(&file, &events_table, trace->reported_events.at, trace->reported_events.len)) &&
        columns_write_strings(&file, &trace->catalog.symbols);
    if (columns_close(&file) && written)
        return draft;
    if (draft)
        fclose(draft);
    return NULL;
}

static uint64_t identity_of(const struct write *write, uint8_t code)
{
    return hash_mix(hash_mix(write->id, write->uid),
                    key_pair(write->source, (uint32_t)write->verb << 8 | code));
}

/* Whether `trace` has every change in the file that came from a log or a snapshot. */
static bool has_recorded_writes_of(const struct trace *trace, struct column_file *file)
{
    static const struct column identifying[] = { WRITE(id, HASH), WRITE(uid, HASH), WRITE(source, U8),
                                                 WRITE(verb, U8), WRITE_AS("kind", stored_code, U8) };
    struct map present = { 0 };
    void *rows;
    size_t count;
    bool has_all = columns_read(file,
                                &(struct column_table){ writes_table.name, sizeof(struct write), identifying,
                                                        ARRAY_LEN(identifying) },
                                &rows, &count);
    EACH (write, trace->writes)
        map_add(&present, identity_of(write, kind_code(write->kind)), 1);
    for (size_t row = 0; has_all && row < count; row++) {
        const struct write *old = (struct write *)rows + row;
        has_all =
            old->source == SOURCE_MANIFEST || map_add(&present, identity_of(old, old->stored_code), -1) >= 0;
    }
    map_release(&present);
    free(rows);
    return has_all;
}

const char *trace_file_loss(const char *path, const struct trace *trace, enum trace_maker maker)
{
    struct stat status;
    if (stat(path, &status) || !S_ISREG(status.st_mode) || status.st_size == 0)
        return NULL;
    silence_library();
    struct column_file file = { .file = H5Fopen(path, H5F_ACC_RDONLY, H5P_DEFAULT) };
    bool is_generated = H5Aexists(file.file, GENERATED_ATTRIBUTE) > 0;
    const char *loss = NULL;
    if (H5Aexists(file.file, VERSION_ATTRIBUTE) <= 0)
        loss = lock_problem(path) == EWOULDBLOCK ? "this file is locked by another program"
                                                 : "this file is not a podsim trace";
    else if (is_generated != (maker == TRACE_GENERATED))
        loss = is_generated ? "this trace was made by `podsim generate`"
                            : "this trace was made by `podsim import`";
    else if (!is_generated && !has_recorded_writes_of(trace, &file))
        loss = "this trace holds recorded events or objects that the new input lacks";
    else if (trace->usage.rows.len == 0 && H5Lexists(file.file, usage_table.name, H5P_DEFAULT) > 0)
        loss = "this trace holds a table of usage that the new input lacks";
    else if (trace->reported_events.len == 0 && H5Lexists(file.file, events_table.name, H5P_DEFAULT) > 0)
        loss = "this trace holds Events that the new input lacks";
    columns_close(&file);
    return loss;
}

int trace_file_write(struct trace *trace, enum trace_maker maker, const char *path, struct error *err)
{
    struct stat existing;
    if (stat(path, &existing) == 0 && !S_ISREG(existing.st_mode))
        return error_set(
            err, "%s: a trace cannot be written to a folder, a pipe or a device; give a file name", path);
    silence_library();
    struct text name = { 0 };
    text_format(&name, "%s.%ld.partial", path, (long)getpid());
    errno = 0;
    FILE *draft = write_draft(trace, maker, text_string(&name));
    int status = draft ? whole_file_copy(draft, path, err) : whole_file_error(path, err);
    if (draft)
        fclose(draft);
    text_release(&name);
    return status;
}
