#include "format/documents.h"

#include "format/json_records.h"
#include "format/lines.h"
#include "format/yaml_json.h"

struct reading {
    struct parser *parser;
    document_visitor *visit;
    void *context;
    size_t *line;
    void (*end_list)(void *context, struct value list); /* or NULL */
};

int document_visit(struct value root, const char *implied_kind, document_visitor *visit, void *context,
                   struct error *err)
{
    char item_kind[LONGEST_KIND] = "";
    bool is_list = list_item_kind(text_at(root, "kind"), item_kind);
    if (!is_list && value_type(root) != VALUE_LIST)
        return value_exists(root) ? visit(context, root, implied_kind, err) : 0;
    EACH_CHILD (item, is_list ? value_at(root, "items") : root)
        if (document_visit(item.value, item_kind, visit, context, err))
            return -1;
    return 0;
}

static int visit_root(const struct reading *reading, struct value root, const char *implied_kind,
                      struct error *err)
{
    char item_kind[LONGEST_KIND];
    if (document_visit(root, implied_kind, reading->visit, reading->context, err))
        return -1;
    if (reading->end_list && list_item_kind(text_at(root, "kind"), item_kind))
        reading->end_list(reading->context, root);
    return 0;
}

static int visit_json(void *context, struct record *record, struct error *err)
{
    const struct reading *reading = context;
    if (record->type == RECORD_ENVELOPE)
        return 0;
    if (record->type != RECORD_VALUE || record->framed)
        return record_refuse(record, err);
    *reading->line = record->line;
    return visit_root(reading, record->value, record->implied_kind, err);
}

static int visit_yaml(void *context, const char *json, const char *implied_kind, size_t line,
                      struct error *err)
{
    const struct reading *reading = context;
    struct value root;
    *reading->line = line;
    const char *problem = parser_parse(reading->parser, json, &root);
    return problem ? error_set(err, "cannot be read: %s", problem)
                   : visit_root(reading, root, implied_kind, err);
}

int documents_read_with_lists(const char *name, struct stream *stream, size_t *line, document_visitor *visit,
                              void (*end_list)(void *context, struct value list), void *context,
                              struct error *err)
{
    size_t size;
    if (stream_fill(stream, err) < 0)
        return error_place(err, "%s", name);
    struct reading reading = { parser_create(), visit, context, line, end_list };
    /* The YAML parser accepts JSON too, but it is slow, and it refuses JSON documents that follow one another
     * without a separator. */
    size_t failed_line = starts_json(stream_window(stream, &size))
                             ? json_records_read(stream, visit_json, &reading, err)
                             : yaml_each_as_json(stream, visit_yaml, &reading, err);
    parser_destroy(reading.parser);
    return failed_line ? error_place(err, "%s:%zu", name, failed_line) : 0;
}

int documents_read(const char *name, struct stream *stream, size_t *line, document_visitor *visit,
                   void *context, struct error *err)
{
    return documents_read_with_lists(name, stream, line, visit, NULL, context, err);
}

int documents_read_text(const char *name, const char *text, document_visitor *visit, void *context,
                        struct error *err)
{
    struct stream *stream = stream_of_bytes(text, strlen(text));
    size_t line;
    int status = documents_read(name, stream, &line, visit, context, err);
    stream_close(stream);
    return status;
}

int documents_read_file(const char *path, document_visitor *visit, void *context, struct error *err)
{
    struct stream *stream = stream_open_whole(path, err);
    size_t line;
    int status = stream ? documents_read(path, stream, &line, visit, context, err) : -1;
    stream_close(stream);
    return status;
}
