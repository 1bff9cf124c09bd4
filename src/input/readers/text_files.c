#include "input/readers/text_files.h"

#include "format/documents.h"
#include "format/json_records.h"
#include "input/readers/audit.h"
#include "input/readers/watch.h"

/* A record with one of these keys comes from a log service's export, even if it holds no audit event. */
#define EXPORT_KEYS "events logEvents records results entries resourceLogs logName insertId category"

struct file_state {
    struct unwrapper unwrapper;
    struct watch watch;
    const char *name;
    bool may_be_log;   /* an unknown record is an error only if the file turns out not to be a log */
    size_t line;       /* of the current record */
    size_t stray_line; /* the last line with stray text, or 0 if an event followed the text on that line */
    int64_t stray_lines, other_records;
    size_t strict_error_line; /* the line of the first content that is tolerated only in a log, or 0 */
    struct error strict_error;
};

static bool is_log(const struct file_state *file_state)
{
    return file_state->unwrapper.found || file_state->watch.events;
}

static bool is_export(struct value record)
{
    EACH_CHILD (member, record)
        if (is_one_of(member.key, EXPORT_KEYS))
            return true;
    return false;
}

static int refuse_unknown(struct value document, struct error *err)
{
    if (value_exists(value_at(document, "metadata")) && !value_exists(value_at(document, "items")))
        return error_set(err, "this object has no kind; add one, as in kind: Pod");
    return error_set(
        err, "this is neither an audit event nor an object with a kind; give an audit log, `kubectl get -o "
             "yaml` output, manifests, an SWF file, or `sacct -P` output with its header");
}

static int read_object(const struct file_state *file_state, struct value object, const char *implied_kind)
{
    struct reader *reader = file_state->unwrapper.reader;
    uint64_t first = reader->position + 1;
    if (read_manifest(reader, object, implied_kind))
        return -1;
    if (reader->position >= first)
        places_add(&reader->places,
                   (struct place){ file_state->name, file_state->line, first, reader->position });
    return 0;
}

static int read_document(void *context, struct value document, const char *implied_kind, struct error *err)
{
    struct file_state *file_state = context;
    struct reader *reader = file_state->unwrapper.reader;
    size_t before = file_state->unwrapper.found;
    if (is_audit_event(document))
        return unwrap_value(&file_state->unwrapper, document);
    if (*implied_kind || *text_at(document, "kind"))
        return read_object(file_state, document, implied_kind);
    if (is_watch_event(document))
        return read_watch_event(reader, &file_state->watch, document);
    if (unwrap_value(&file_state->unwrapper, document))
        return -1;
    if (file_state->unwrapper.found > before)
        return 0;
    bool expected = is_export(document) || is_log(file_state);
    if (!expected && !file_state->may_be_log)
        return refuse_unknown(document, err);
    file_state->other_records++;
    if (!expected && !file_state->strict_error_line) {
        file_state->strict_error_line = file_state->line;
        refuse_unknown(document, &file_state->strict_error);
    }
    return 0;
}

static void count_stray_text(struct file_state *file_state, struct record *record)
{
    file_state->stray_lines += file_state->stray_line != record->line;
    file_state->stray_line = record->line;
    if (!file_state->strict_error_line) {
        record_refuse(record, &file_state->strict_error);
        file_state->strict_error_line = record->line;
    }
}

/* Read JSON that has other text before it on its line.  The JSON may be a fragment of a line whose start was
 * lost, so only audit events are taken from it. */
static int read_framed(struct file_state *file_state, struct record *record)
{
    size_t before = file_state->unwrapper.found;
    if (unwrap_value(&file_state->unwrapper, record->value))
        return -1;
    if (file_state->unwrapper.found == before) {
        count_stray_text(file_state, record);
    } else if (file_state->stray_line == record->line) {
        file_state->stray_lines--;
        file_state->stray_line = 0;
    }
    return 0;
}

static int read_record(void *context, struct record *record, struct error *err)
{
    struct file_state *file_state = context;
    file_state->line = record->line;
    if (record->type == RECORD_VALUE)
        return record->framed
                   ? read_framed(file_state, record)
                   : document_visit(record->value, record->implied_kind, read_document, file_state, err);
    if (record->type == RECORD_TEXT || record->framed) {
        count_stray_text(file_state, record);
        return 0;
    }
    bool has_event = memmem(record->text, record->size, "\"auditID", strlen("\"auditID"));
    if (record->type == RECORD_CUT_OFF && is_log(file_state)) {
        reader_note(file_state->unwrapper.reader, NOTE_WARNING, "",
                    "logs have a line that is cut off, which is left out; copy the log again if it should be "
                    "complete");
        return 0;
    }
    if ((has_event || is_log(file_state)) &&
        (record->type == RECORD_CUT_OFF || !memchr(record->text, '\n', record->size)))
        return error_set(err, "the line is not valid JSON (%s); correct it or delete it", record->problem);
    return record_refuse(record, err);
}

static void finish(struct file_state *file_state)
{
    struct reader *reader = file_state->unwrapper.reader;
    struct notes *notes = &reader->trace->reading_notes;
    const char *slash = strrchr(file_state->name, '/');
    if (!file_state->strict_error_line || is_log(file_state)) {
        notes_add(notes, NOTE_WARNING, file_state->stray_lines, slash ? slash + 1 : file_state->name,
                  "lines of a log are not audit events, or are truncated events, and are left out; check "
                  "them if pods are missing");
        notes_add(notes, NOTE_SKIPPED, file_state->other_records, "", NO_EVENT_NOTE);
    }
    unwrapper_release(&file_state->unwrapper);
    watch_release(&file_state->watch);
}

int read_json_file(struct reader *reader, const char *name, struct stream *stream)
{
    struct error *err = reader->decoder.err;
    struct file_state file_state = { .unwrapper.reader = reader, .name = name, .may_be_log = true };
    size_t failed_line = json_records_read(stream, read_record, &file_state, err);
    if (file_state.strict_error_line && !is_log(&file_state)) {
        failed_line = file_state.strict_error_line;
        *err = file_state.strict_error;
    }
    finish(&file_state);
    return failed_line ? error_place(err, "%s:%zu", name, failed_line) : 0;
}

int read_yaml_file(struct reader *reader, const char *name, struct stream *stream)
{
    struct file_state file_state = { .unwrapper.reader = reader, .name = name };
    int status =
        documents_read(name, stream, &file_state.line, read_document, &file_state, reader->decoder.err);
    finish(&file_state);
    return status;
}
