#include "input/documents.h"

#include <ctype.h>
#include <jansson.h>

#include "base/text.h"
#include "input/stream.h"
#include "input/yaml_json.h"

struct reading {
    const char *text;
    size_t size;
    struct parser *parser;
    document_visitor *visit;
    void *context;
    struct error *err;
    size_t line; /* of the document that failed; 0 while none has */
};

static size_t count_lines(const char *from, const char *to)
{
    size_t lines = 0;
    for (; from < to; from++)
        lines += *from == '\n';
    return lines;
}

static bool continues_word(char c)
{
    return isalnum((unsigned char)c) || (c && strchr("-_./", c));
}

/* The first line, from the failed document's on, that has the culprit as a whole word outside a comment. */
static size_t culprit_line(const struct reading *reading)
{
    const char *culprit = reading->err->culprit;
    const char *start = reading->text;
    for (size_t line = 1; line < reading->line && strchr(start, '\n'); line++)
        start = strchr(start, '\n') + 1;
    for (const char *hit = start; *culprit && (hit = strstr(hit, culprit)); hit++) {
        const char *newline = memrchr(start, '\n', (size_t)(hit - start));
        const char *line = newline ? newline + 1 : start;
        if (!continues_word(hit[strlen(culprit)]) && (hit == start || !continues_word(hit[-1])) &&
            !memchr(line, '#', (size_t)(hit - line)))
            return reading->line + count_lines(start, hit);
    }
    return reading->line;
}

static int visit_items(const struct reading *reading, struct value root, const char *implied_kind)
{
    const char *kind = text_at(root, "kind");
    size_t size = strlen(kind);
    bool is_list = size >= 4 && same(kind + size - 4, "List");
    if (!is_list && value_type(root) != VALUE_LIST)
        return value_exists(root) ? reading->visit(reading->context, root, implied_kind, reading->err) : 0;
    char item_kind[64];
    snprintf(item_kind, sizeof item_kind, "%.*s", is_list ? (int)MIN(size - 4, sizeof item_kind - 1) : 0,
             kind);
    EACH_CHILD (item, is_list ? value_at(root, "items") : root)
        if (visit_items(reading, item.value, item_kind))
            return -1;
    return 0;
}

static bool visit_json(void *context, struct value root, size_t offset)
{
    struct reading *reading = context;
    if (visit_items(reading, root, ""))
        reading->line = 1 + count_lines(reading->text, reading->text + offset);
    return reading->line == 0;
}

/* simdjson says what is wrong but not where, so ask Jansson. */
static void explain_syntax(struct reading *reading, size_t offset, const char *problem)
{
    json_error_t found;
    json_t *document;
    while ((document = json_loadb(reading->text + offset, reading->size - offset,
                                  JSON_DISABLE_EOF_CHECK | JSON_ALLOW_NUL, &found))) {
        json_decref(document);
        offset += (size_t)found.position;
    }
    const char *rest = reading->text + offset;
    bool agreed = rest[strspn(rest, " \t\r\n")] != '\0';
    reading->line = count_lines(reading->text, rest) + (size_t)MAX(found.line, 1);
    error_format(reading->err, "not valid JSON: %s; correct it, or save the file again",
                 agreed ? found.text : problem);
}

static int visit_yaml(void *context, const char *json, const char *implied_kind, struct error *err)
{
    struct reading *reading = context;
    struct value root;
    const char *problem = parser_parse(reading->parser, json, &root);
    return problem ? error_set(err, "cannot be read: %s", problem) : visit_items(reading, root, implied_kind);
}

/* YAML would take JSON too, but slowly, and not as documents back to back. */
static bool is_json(const char *text)
{
    const char *inside = text + strspn(text, " \t\r\n{[");
    return *inside == '"' && strcspn(text, "{[") < (size_t)(inside - text) && !strstr(text, "\n---");
}

int documents_read(const char *name, const char *text, size_t size, document_visitor *visit, void *context,
                   struct error *err)
{
    struct reading reading = { text, size, parser_create(), visit, context, err, 0 };
    if (is_json(text)) {
        size_t failed_at;
        const char *problem = parser_parse_each(reading.parser, text, size, visit_json, &reading, &failed_at);
        if (problem)
            explain_syntax(&reading, failed_at, problem);
    } else {
        reading.line = yaml_each_as_json(text, size, visit_yaml, &reading, err);
    }
    parser_destroy(reading.parser);
    return reading.line ? error_place(err, "%s:%zu", name, culprit_line(&reading)) : 0;
}

int documents_read_text(const char *name, const char *text, document_visitor *visit, void *context,
                        struct error *err)
{
    size_t size = strlen(text);
    char *padded = memcpy(NEW(char, size + 1 + PARSER_PADDING), text, size);
    int status = documents_read(name, padded, size, visit, context, err);
    free(padded);
    return status;
}

int documents_read_file(const char *path, document_visitor *visit, void *context, struct error *err)
{
    size_t size;
    struct stream *stream = stream_open_whole(path, err);
    if (!stream)
        return -1;
    const char *text = stream_window(stream, &size);
    int status = documents_read(path, text, size, visit, context, err);
    stream_close(stream);
    return status;
}
