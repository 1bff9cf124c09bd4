#include "input/readers/text_files.h"

#include "format/documents.h"
#include "format/json_records.h"
#include "input/readers/audit.h"
#include "input/readers/watch.h"

/* A record with one of these keys is a log service's, even if it holds no event. */
#define EXPORT_KEYS "events logEvents records results entries resourceLogs logName insertId category"

struct reading {
    struct unwrapper unwrapper;
    struct watch watch;
    const char *name;
    bool defers;        /* an unknown record is litter if the file turns out to be a log */
    size_t line;        /* of the record in hand */
    size_t litter_line; /* the last, while an event may yet follow on it */
    int64_t litter_lines, other_records;
    size_t mistake_line; /* the first thing that only a log may have */
    struct error mistake;
};

static bool is_log(const struct reading *reading)
{
    return reading->unwrapper.found || reading->watch.events;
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

static int read_object(const struct reading *reading, struct value object, const char *implied_kind)
{
    struct reader *reader = reading->unwrapper.reader;
    uint64_t first = reader->position + 1;
    if (read_manifest(reader, object, implied_kind))
        return -1;
    if (reader->position >= first)
        places_add(&reader->places, (struct place){ reading->name, reading->line, first, reader->position });
    return 0;
}

static int read_document(void *context, struct value document, const char *implied_kind, struct error *err)
{
    struct reading *reading = context;
    struct reader *reader = reading->unwrapper.reader;
    size_t before = reading->unwrapper.found;
    if (is_audit_event(document))
        return unwrap_value(&reading->unwrapper, document);
    if (*implied_kind || *text_at(document, "kind"))
        return read_object(reading, document, implied_kind);
    if (is_watch_event(document))
        return read_watch_event(reader, &reading->watch, document);
    if (unwrap_value(&reading->unwrapper, document))
        return -1;
    if (reading->unwrapper.found > before)
        return 0;
    bool expected = is_export(document) || is_log(reading);
    if (!expected && !reading->defers)
        return refuse_unknown(document, err);
    reading->other_records++;
    if (!expected && !reading->mistake_line) {
        reading->mistake_line = reading->line;
        refuse_unknown(document, &reading->mistake);
    }
    return 0;
}

static void count_litter(struct reading *reading, struct record *record)
{
    reading->litter_lines += reading->litter_line != record->line;
    reading->litter_line = record->line;
    if (!reading->mistake_line) {
        record_refuse(record, &reading->mistake);
        reading->mistake_line = record->line;
    }
}

/* What has other text before it may be part of a line whose start is lost, so it counts only as an event. */
static int read_framed(struct reading *reading, struct record *record)
{
    size_t before = reading->unwrapper.found;
    if (unwrap_value(&reading->unwrapper, record->value))
        return -1;
    if (reading->unwrapper.found == before) {
        count_litter(reading, record);
    } else if (reading->litter_line == record->line) {
        reading->litter_lines--;
        reading->litter_line = 0;
    }
    return 0;
}

static int read_record(void *context, struct record *record, struct error *err)
{
    struct reading *reading = context;
    reading->line = record->line;
    if (record->type == RECORD_VALUE)
        return record->framed
                   ? read_framed(reading, record)
                   : document_visit(record->value, record->implied_kind, read_document, reading, err);
    if (record->type == RECORD_TEXT || record->framed) {
        count_litter(reading, record);
        return 0;
    }
    bool has_event = memmem(record->text, record->size, "\"auditID", strlen("\"auditID"));
    if (record->type == RECORD_CUT_OFF && is_log(reading)) {
        reader_note(reading->unwrapper.reader, NOTE_WARNING, "",
                    "logs have a line that is cut off, which is left out");
        return 0;
    }
    if ((has_event || is_log(reading)) &&
        (record->type == RECORD_CUT_OFF || !memchr(record->text, '\n', record->size)))
        return error_set(err, "the line is not valid JSON (%s); mend it or delete it", record->problem);
    return record_refuse(record, err);
}

static void finish(struct reading *reading)
{
    struct reader *reader = reading->unwrapper.reader;
    struct notes *notes = &reader->trace->reading_notes;
    const char *slash = strrchr(reading->name, '/');
    if (!reading->mistake_line || is_log(reading)) {
        notes_add(notes, NOTE_WARNING, reading->litter_lines, slash ? slash + 1 : reading->name,
                  "lines of a log are other text, or an event that is cut short, and are left out");
        notes_add(notes, NOTE_SKIPPED, reading->other_records, "", NO_EVENT_NOTE);
    }
    unwrapper_release(&reading->unwrapper);
    watch_release(&reading->watch);
}

int read_json_file(struct reader *reader, const char *name, struct stream *stream)
{
    struct error *err = reader->decoder.err;
    struct reading reading = { .unwrapper.reader = reader, .name = name, .defers = true };
    size_t failed_line = json_records_read(stream, read_record, &reading, err);
    if (reading.mistake_line && !is_log(&reading)) {
        failed_line = reading.mistake_line;
        *err = reading.mistake;
    }
    finish(&reading);
    return failed_line ? error_place(err, "%s:%zu", name, failed_line) : 0;
}

int read_yaml_file(struct reader *reader, const char *name, struct stream *stream)
{
    struct reading reading = { .unwrapper.reader = reader, .name = name };
    int status = documents_read(name, stream, &reading.line, read_document, &reading, reader->decoder.err);
    finish(&reading);
    return status;
}
