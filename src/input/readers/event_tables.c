#include "input/readers/event_tables.h"

#include "format/csv.h"
#include "input/readers/audit.h"

enum { MESSAGE, TIME };

static const struct csv_column whole_events[] = {
    [MESSAGE] = { "message", "log_s log line _raw body", true },
    [TIME] = { "TimeGenerated", "timestamp time", false },
    { 0 },
};

/* clang-format off */
static const struct csv_column azure_fields[] = {
    { "AuditId", NULL, true }, { "Verb", NULL, true }, { "ObjectRef", NULL, true }, { "ResponseStatus", NULL, true },
    { "StageReceivedTime", "StageReceivedTime_UTC", true }, { "RequestReceivedTime", "RequestReceivedTime_UTC", false },
    { "Stage", NULL, false }, { "RequestUri", NULL, false }, { "User", NULL, false }, { "UserAgent", NULL, false },
    { "RequestObject", NULL, false }, { "ResponseObject", NULL, false }, { "ResourceId", NULL, false },
    { 0 },
};
/* clang-format on */

static bool has_azure_fields(const char *text, size_t size)
{
    return csv_columns_named(text, size, azure_fields) > ARRAY_LEN(azure_fields) / 2;
}

bool starts_event_table(const char *text, size_t size)
{
    return memmem(text, size, "\"\"auditID\"\"", strlen("\"\"auditID\"\"")) || has_azure_fields(text, size);
}

static int read_whole_event(void *context, const struct csv_row *row, struct error *err)
{
    struct unwrapper *unwrapper = context;
    size_t before = unwrapper->found;
    (void)err; /* the same error as the decoder's, which unwrap_text sets */
    if (unwrap_text(unwrapper, row->cells[MESSAGE], row->cells[TIME]))
        return -1;
    if (unwrapper->found == before)
        reader_note(unwrapper->reader, NOTE_SKIPPED, "", NO_EVENT_NOTE);
    return 0;
}

static int read_azure_fields(void *context, const struct csv_row *row, struct error *err)
{
    struct unwrapper *unwrapper = context;
    json_t *event = json_object();
    struct value root;
    for (size_t i = 0; azure_fields[i].name; i++)
        json_object_set_new(event, azure_fields[i].name, json_string_nocheck(row->cells[i]));
    char *text = canonical_json(event);
    struct parser *parser = parser_create();
    int status =
        parser_parse(parser, text, &root) || !value_exists(root)
            ? error_set(err,
                        "the row is not UTF-8 text; save the file as CSV UTF-8, or convert it with iconv")
            : unwrap_value(unwrapper, root);
    parser_destroy(parser);
    free(text);
    return status;
}

int read_event_table(struct reader *reader, const char *name, const char *text, size_t size)
{
    struct unwrapper unwrapper = { .reader = reader };
    bool azure = has_azure_fields(text, size);
    int status = csv_read(name, text, size, azure ? azure_fields : whole_events,
                          azure ? read_azure_fields : read_whole_event, &unwrapper, reader->decoder.err);
    unwrapper_release(&unwrapper);
    return status;
}
