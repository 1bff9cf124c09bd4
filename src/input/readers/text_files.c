#include "input/readers/text_files.h"

#include "base/hash.h"
#include "decode/batch_objects.h"
#include "format/documents.h"
#include "format/json_records.h"
#include "input/readers/audit.h"
#include "input/readers/dump_lists.h"
#include "input/readers/export_pages.h"
#include "input/readers/implied_kinds.h"
#include "input/readers/watch.h"

/* A record with one of these keys comes from a log service's export, even if it holds no audit event. */
#define EXPORT_KEYS "events logEvents records results entries resourceLogs logName insertId category"

struct file_state {
    struct unwrapper unwrapper;
    struct watch watch;
    struct dump_lists dump;
    const char *name;
    bool may_be_log;   /* an unknown record is an error only if the file turns out not to be a log */
    size_t line;       /* of the current record */
    size_t stray_line; /* the last line with stray text, or 0 if an event followed the text on that line */
    int64_t stray_lines, other_records;
    size_t lost_line; /* the last line with stray text that may have held an event, or 0 */
    int64_t lost_lines;
    struct map replicas; /* by workload: the most pods that its manifests ask for */
    int64_t total_replicas;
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
    if (value_exists(value_at(document, "Items")))
        return error_set(
            err, "this list is from the `cluster-info dump` of a very old kubectl, which does not use the "
                 "API's names for fields; use a newer kubectl, or `kubectl get nodes,pods -A -o yaml`");
    if (value_exists(value_at(document, "metadata")) && !value_exists(value_at(document, "items")))
        return error_set(err, "this object has no kind; add one, as in kind: Pod");
    return error_set(
        err, "this is neither an audit event nor an object with a kind; give an audit log, `kubectl get -o "
             "yaml` output, manifests, an SWF file, or `sacct -P` output with its header");
}

static void note_cut_export(struct reader *reader, const char *sign)
{
    notes_count(&reader->trace->reading_notes, NOTE_INCOMPLETE_INPUT, "",
                "exports are cut off, as their %s shows, so events or objects are missing; export again "
                "without a limit, or add the pages that follow",
                sign);
}

static void check_page(struct file_state *file_state, struct value record)
{
    struct reader *reader = file_state->unwrapper.reader;
    const char *sign;
    enum export_page page = export_page_of(record, file_state->unwrapper.found, &sign);
    /* Lists of different kinds lie side by side, so the last page of one says nothing about another. */
    bool is_list = *text_at(record, "kind");
    if (page == PAGE_IS_CUT || (page == PAGE_HAS_NEXT && is_list))
        note_cut_export(reader, sign);
    else if (page == PAGE_HAS_NEXT)
        reader->next_page = sign;
    reader->has_last_page |= page == PAGE_IS_LAST && !is_list;
}

void warn_of_missing_pages(struct reader *reader)
{
    if (reader->next_page && !reader->has_last_page)
        note_cut_export(reader, reader->next_page);
}

/* Jobs do not count.  They cost nothing until a replay reaches them, and the engine limits its own total. */
static int64_t replicas_of(struct decoder *decoder, const struct write *write)
{
    if (!(write->flags & WRITE_WHOLE) || write->kind == KIND_JOB)
        return 0;
    if (write->kind == KIND_VOLCANO_JOB)
        return volcano_job_size(value_at(decode_json(decoder, write->body), "spec"));
    const struct workload_spec *spec =
        kind_is_workload(write->kind) ? decode_body(decoder, write->kind, write->body) : NULL;
    return spec ? spec->replicas : 0;
}

/* Count the pods that the writes from `first` on ask for, so that too many are refused before any is made. */
static int count_replicas(struct file_state *file_state, size_t first)
{
    struct reader *reader = file_state->unwrapper.reader;
    for (size_t i = first; i < reader->trace->writes.len; i++) {
        const struct write *write = &reader->trace->writes.at[i];
        uint64_t key = hash_mix(write->kind, key_pair(write->namespace, write->name));
        int64_t more = replicas_of(&reader->decoder, write) - map_get(&file_state->replicas, key);
        if (more <= 0)
            continue;
        map_add(&file_state->replicas, key, more);
        if ((file_state->total_replicas += more) > MOST_REPLICAS)
            return error_set(
                reader->decoder.err,
                "%s %s: with it, the workloads ask for over %d pods in all; lower replicas or podsim/count",
                kind_name(write->kind), catalog_text(&reader->trace->catalog, write->name), MOST_REPLICAS);
    }
    return 0;
}

static int read_object(struct file_state *file_state, struct value object, const char *implied_kind)
{
    struct reader *reader = file_state->unwrapper.reader;
    uint64_t first = reader->position + 1;
    size_t first_write = reader->trace->writes.len;
    if (read_manifest(reader, object, implied_kind) || count_replicas(file_state, first_write))
        return -1;
    if (reader->position >= first)
        places_add(&reader->places,
                   (struct place){ file_state->name, file_state->line, first, reader->position });
    return 0;
}

static void end_list(void *context, struct value list)
{
    struct file_state *file_state = context;
    dump_lists_add(&file_state->dump, file_state->unwrapper.reader, text_at(list, "kind"));
}

static bool is_in_bundle(const struct file_state *file_state)
{
    return vec_last(file_state->unwrapper.reader->files).is_in_bundle;
}

/* Bundles hold objects of many kinds that podsim neither needs nor can name, and other data too. */
static bool is_unrelated_data(const struct file_state *file_state, struct value document)
{
    return is_in_bundle(file_state) && !value_exists(value_at(document, "Items")) &&
           !holds_template_or_requests(value_at(document, "spec"));
}

static int read_list_without_kind(struct file_state *file_state, struct value list, struct error *err)
{
    check_page(file_state, list);
    EACH_CHILD (item, value_at(list, "items")) {
        const char *kind = text_at(item.value, "kind");
        kind = *kind ? kind : implied_kind_of(item.value, file_state->name);
        if (*kind ? read_object(file_state, item.value, kind)
                  : !is_unrelated_data(file_state, item.value) && refuse_unknown(item.value, err))
            return -1;
    }
    end_list(file_state, list);
    return 0;
}

/* In a manifest that a person wrote, a missing kind is a mistake. */
static const char *kind_if_from_cluster(const struct file_state *file_state, struct value object)
{
    struct value metadata = value_at(object, "metadata");
    bool is_from_cluster = is_in_bundle(file_state) || *text_at(metadata, "creationTimestamp");
    return is_from_cluster && value_exists(value_at(metadata, "name"))
               ? implied_kind_of(object, file_state->name)
               : "";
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
    if (is_list_without_kind(document))
        return read_list_without_kind(file_state, document, err);
    if (*kind_if_from_cluster(file_state, document))
        return read_object(file_state, document, kind_if_from_cluster(file_state, document));
    if (unwrap_value(&file_state->unwrapper, document))
        return -1;
    check_page(file_state, document);
    if (file_state->unwrapper.found > before)
        return 0;
    bool expected = is_export(document) || is_log(file_state);
    if (!expected && is_unrelated_data(file_state, document))
        return 0;
    if (!expected && !file_state->may_be_log)
        return refuse_unknown(document, err);
    file_state->other_records++;
    if (!expected && !file_state->strict_error_line) {
        file_state->strict_error_line = file_state->line;
        refuse_unknown(document, &file_state->strict_error);
    }
    return 0;
}

static bool has_audit_id(const struct record *record)
{
    return memmem(record->text, record->size, "\"auditID", strlen("\"auditID"));
}

static void count_stray_text(struct file_state *file_state, struct record *record)
{
    if (record->garbled || (record->problem && has_audit_id(record))) {
        file_state->lost_lines += file_state->lost_line != record->line;
        file_state->lost_line = record->line;
    }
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

static int read_whole_record(struct file_state *file_state, const struct record *record, bool is_list,
                             struct error *err)
{
    int status = 0;
    if (record->type == RECORD_VALUE)
        status = document_visit(record->value, record->implied_kind, read_document, file_state, err);
    else if (!is_list) /* the envelope may hold more lists of events */
        status = unwrap_value(&file_state->unwrapper, record->value);
    if (is_list)
        end_list(file_state, record->value);
    return status;
}

static int read_record(void *context, struct record *record, struct error *err)
{
    struct file_state *file_state = context;
    file_state->line = record->line;
    bool is_list = !record->framed && strstr(text_at(record->value, "kind"), "List");
    if (is_list || record->type == RECORD_ENVELOPE)
        check_page(file_state, record->value);
    if (record->type == RECORD_VALUE && record->framed)
        return read_framed(file_state, record);
    if (record->type == RECORD_VALUE || record->type == RECORD_ENVELOPE)
        return read_whole_record(file_state, record, is_list, err);
    if (record->type == RECORD_TEXT || record->framed) {
        count_stray_text(file_state, record);
        return 0;
    }
    if (record->type == RECORD_CUT_OFF && is_log(file_state)) {
        reader_note(file_state->unwrapper.reader, NOTE_INCOMPLETE_INPUT, "",
                    "logs have a line that is cut off, which is left out; copy the log again if it should be "
                    "complete");
        return 0;
    }
    if ((has_audit_id(record) || is_log(file_state)) &&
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
        notes_add(notes, NOTE_INCOMPLETE_INPUT, file_state->lost_lines, slash ? slash + 1 : file_state->name,
                  "lines of a log are truncated events or binary data, and are left out; copy the log again, "
                  "and unpack any part that is not plain text or gzip");
        notes_add(notes, NOTE_WARNING, MAX(0, file_state->stray_lines - file_state->lost_lines),
                  slash ? slash + 1 : file_state->name,
                  "lines of a log are not audit events, or are truncated events, and are left out; check "
                  "them if pods are missing");
        notes_add(notes, NOTE_SKIPPED, file_state->other_records, "", NO_EVENT_NOTE);
    }
    vec_last(reader->files).dump = dump_lists_scope(&file_state->dump);
    map_release(&file_state->replicas);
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
    int status = documents_read_with_lists(name, stream, &file_state.line, read_document, end_list,
                                           &file_state, reader->decoder.err);
    finish(&file_state);
    return status;
}
