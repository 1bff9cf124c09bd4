/* yaml_json.c - builds JSON trees from libyaml's events, holding only one document or List item at a time */
#include "format/yaml_json.h"

#include <jansson.h>
#include <yaml.h>

#include "format/bounds.h"
#include "format/lines.h"
#include "format/yaml_numbers.h"
#include "format/yaml_source.h"

/* A value's weight estimates its memory: the length of its text, plus VALUE_WEIGHT.  Aliases can make a small
 * file expand enormously, so the weight that they may add is limited in proportion to the size of the
 * file. */
enum { VALUE_WEIGHT = 48, ALIAS_WEIGHT_PER_BYTE = 200 };

struct conversion {
    yaml_parser_t parser;
    yaml_event_t event; /* the next event to convert */
    struct stream *stream;
    yaml_visitor *visit;
    void *context;
    struct error *err;
    size_t failed_line;

    json_t *anchors;             /* by anchor name: [value, weight, depth of nesting] */
    const char *outer_key, *key; /* the last two keys on the way to the current value, or "" */
    size_t bytes_read, bytes_before_unit, alias_weight;

    /* The remaining fields describe the current unit, which is a document or an item of a List. */
    size_t weight, deepest;
    struct text scalars; /* the unit's scalars, each on its original line, to find the line of an error */
    size_t first_line, last_line;
};

static json_t *convert(struct conversion *conversion, size_t depth);

static size_t event_line(const struct conversion *conversion)
{
    return conversion->event.start_mark.line + 1;
}

static json_t *fail_here(struct conversion *conversion, json_t *unfinished)
{
    if (!conversion->failed_line)
        conversion->failed_line = event_line(conversion);
    json_decref(unfinished);
    return NULL;
}

static void explain_size(struct error *err)
{
    error_format(err, "the document, with its aliases expanded, takes over %d MiB; split it with ---",
                 LARGEST_RECORD_MIB);
}

static int read_bytes(void *context, unsigned char *buffer, size_t room, size_t *size)
{
    struct conversion *conversion = context;
    int status = yaml_source_read(conversion->stream, buffer, room, size, conversion->err);
    if (conversion->bytes_read - conversion->bytes_before_unit > LARGEST_RECORD) {
        explain_size(conversion->err);
        status = -1;
    }
    if (status < 0) {
        conversion->failed_line = conversion->parser.mark.line + 1;
        return 0;
    }
    conversion->bytes_read += *size;
    return 1;
}

static bool next_event(struct conversion *conversion)
{
    const yaml_parser_t *parser = &conversion->parser;
    yaml_event_delete(&conversion->event);
    if (conversion->failed_line || yaml_parser_parse(&conversion->parser, &conversion->event) ||
        conversion->failed_line)
        return !conversion->failed_line;
    if (parser->error == YAML_MEMORY_ERROR)
        mem_exhausted();
    if (parser->error == YAML_READER_ERROR)
        error_format(conversion->err,
                     "not UTF-8 text, or not a known format (%s); unpack or convert it, and pipe it in as -",
                     parser->problem);
    else
        error_format(conversion->err, "not valid YAML: %s%s%s; check the indentation and quoting there",
                     parser->problem, parser->context ? " " : "", parser->context ? parser->context : "");
    conversion->failed_line = parser->problem_mark.line + 1;
    return false;
}

static const char *take_text(struct conversion *conversion)
{
    const char *text = (const char *)conversion->event.data.scalar.value;
    /* A literal block starts on the line after its "|", and keeps its line breaks.  Newlines in any other
     * scalar do not correspond to lines of the file. */
    bool literal = conversion->event.data.scalar.style == YAML_LITERAL_SCALAR_STYLE;
    size_t size = literal ? strlen(text) : strcspn(text, "\n");
    for (; conversion->last_line < event_line(conversion) + literal; conversion->last_line++)
        text_append(&conversion->scalars, "\n", 1);
    text_append(&conversion->scalars, text, size);
    text_append(&conversion->scalars, " ", 1);
    conversion->last_line += count_lines(text, text + size);
    conversion->weight += conversion->event.data.scalar.length;
    return text;
}

static json_t *convert_scalar(struct conversion *conversion)
{
    const char *text = take_text(conversion);
    int64_t number;
    const char *tag = (const char *)conversion->event.data.scalar.tag;
    if (conversion->event.data.scalar.style != YAML_PLAIN_SCALAR_STYLE || (tag && same(tag, YAML_STR_TAG)))
        return json_string_nocheck(text);
    if (!*text || is_one_of(text, "~ null Null NULL"))
        return json_null();
    if (is_one_of(text, "true True TRUE false False FALSE"))
        return json_boolean(*text == 't' || *text == 'T');
    bool is_ordinary = (text[0] != '0' || !text[1]) && !strchr("+-", text[0]) && parse_integer(text, &number);
    bool is_number = is_ordinary || (yaml_whole_number(text, &number) &&
                                     !yaml_key_wants_text(conversion->outer_key, conversion->key));
    return is_number ? json_integer(number) : json_string_nocheck(text);
}

static json_t *convert_sequence(struct conversion *conversion, size_t depth)
{
    json_t *list = json_array();
    while (next_event(conversion) && conversion->event.type != YAML_SEQUENCE_END_EVENT)
        json_array_append_new(list, convert(conversion, depth));
    return conversion->failed_line ? fail_here(conversion, list) : list;
}

static void begin_unit(struct conversion *conversion)
{
    conversion->bytes_before_unit = conversion->bytes_read;
    conversion->weight = 0;
    conversion->first_line = conversion->last_line = event_line(conversion);
    text_reset(&conversion->scalars);
}

/* Pass the tree to the visitor, and release the reference to it. */
static void visit_unit(struct conversion *conversion, json_t *tree, const char *implied_kind)
{
    char *json = tree ? json_dumps(tree, JSON_COMPACT | JSON_ENCODE_ANY) : NULL;
    if (tree && (json ? conversion->visit(conversion->context, json, implied_kind, conversion->first_line,
                                          conversion->err)
                      : error_set(conversion->err, "not UTF-8 text; convert it with iconv")))
        conversion->failed_line =
            conversion->first_line + lines_before_word(text_string(&conversion->scalars),
                                                       conversion->scalars.len, conversion->err->culprit);
    json_decref(tree);
    free(json);
}

static const char *kind_of(const json_t *object)
{
    const char *kind = json_string_value(json_object_get(object, "kind"));
    return kind ? kind : "";
}

/* Visit a List's items as they are parsed.  kubectl sorts keys, so the List's own kind may come after its
 * items.  Items that need that kind are returned instead, to be visited with the whole document. */
static json_t *visit_items(struct conversion *conversion, const json_t *list)
{
    char item_kind[LONGEST_KIND] = "";
    if (*kind_of(list) && !list_item_kind(kind_of(list), item_kind))
        return convert(conversion, 1);
    json_t *waiting = json_array();
    while (next_event(conversion) && conversion->event.type != YAML_SEQUENCE_END_EVENT) {
        if (json_array_size(waiting) == 0)
            begin_unit(conversion);
        json_t *item = convert(conversion, 2);
        if (json_array_size(waiting) == 0 && (*kind_of(list) || *kind_of(item)))
            visit_unit(conversion, item, item_kind);
        else
            json_array_append_new(waiting, item);
    }
    return waiting;
}

/* Text pasted from a web page may be indented with no-break spaces, which YAML treats as part of the key. */
static const char *key_problem(const yaml_event_t *key)
{
    if (key->type != YAML_SCALAR_EVENT)
        return "a key is not plain text; if this is a template, render it first, as with `helm template`";
    return key->data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
                   strstr((const char *)key->data.scalar.value, "\u00a0")
               ? "a key has a no-break space; type the spaces of this line again"
               : NULL;
}

static void convert_member(struct conversion *conversion, json_t *object, size_t depth)
{
    size_t line = event_line(conversion);
    if (key_problem(&conversion->event)) {
        error_format(conversion->err, "%s", key_problem(&conversion->event));
        fail_here(conversion, NULL);
        return;
    }
    char *key = mem_string(take_text(conversion));
    const char *outermost_key = conversion->outer_key;
    json_t *value = NULL;
    conversion->outer_key = conversion->key;
    conversion->key = key;
    if (next_event(conversion))
        value = depth == 1 && same(key, "items") && conversion->event.type == YAML_SEQUENCE_START_EVENT
                    ? visit_items(conversion, object)
                    : convert(conversion, depth);
    conversion->key = conversion->outer_key;
    conversion->outer_key = outermost_key;
    /* Helm templates often repeat a label with the same value, which is harmless.  A repeated top-level key
     * means that a --- is missing.  Redaction can make different keys alike. */
    json_t *earlier = json_object_get(object, key);
    if (value && earlier && (depth == 1 || !json_equal(earlier, value)) && !strstr(key, REDACTED_ENDING)) {
        error_format(conversion->err,
                     "the key \"%.100s\" appears twice; remove one, or put --- between two objects", key);
        conversion->failed_line = line;
    }
    json_object_set_new_nocheck(object, key, value);
    free(key);
}

static json_t *convert_mapping(struct conversion *conversion, size_t depth)
{
    json_t *object = json_object();
    while (next_event(conversion) && conversion->event.type != YAML_MAPPING_END_EVENT)
        convert_member(conversion, object, depth);
    json_t *merged = json_incref(json_object_get(object, "<<"));
    json_object_del(object, "<<");
    json_object_update_missing(object, merged);
    for (size_t i = 0; i < json_array_size(merged); i++)
        json_object_update_missing(object, json_array_get(merged, i));
    json_decref(merged);
    return conversion->failed_line ? fail_here(conversion, object) : object;
}

static json_t *convert_alias(struct conversion *conversion, size_t depth)
{
    const char *name = (const char *)conversion->event.data.alias.anchor;
    json_t *anchor = json_object_get(conversion->anchors, name);
    if (!anchor) {
        error_format(conversion->err,
                     "the alias *%.100s comes before or inside its anchor; define &%.100s in full first",
                     name, name);
        return fail_here(conversion, NULL);
    }
    size_t weight = (size_t)json_integer_value(json_array_get(anchor, 1));
    conversion->weight += weight;
    conversion->alias_weight += weight;
    conversion->deepest =
        MAX(conversion->deepest, depth + (size_t)json_integer_value(json_array_get(anchor, 2)));
    if (conversion->alias_weight > LARGEST_RECORD + ALIAS_WEIGHT_PER_BYTE * conversion->bytes_read) {
        error_format(conversion->err,
                     "aliases expand to over %d MiB; to make many copies of an object, use the annotation "
                     "podsim/count",
                     LARGEST_RECORD_MIB);
        return fail_here(conversion, NULL);
    }
    return json_incref(json_array_get(anchor, 0));
}

static char *copy_anchor(const yaml_event_t *event)
{
    const yaml_char_t *anchor = NULL;
    if (event->type == YAML_SCALAR_EVENT)
        anchor = event->data.scalar.anchor;
    else if (event->type == YAML_SEQUENCE_START_EVENT)
        anchor = event->data.sequence_start.anchor;
    else if (event->type == YAML_MAPPING_START_EVENT)
        anchor = event->data.mapping_start.anchor;
    return anchor ? mem_string((const char *)anchor) : NULL;
}

/* Convert the value that starts with the current event.  Return NULL on failure. */
static json_t *convert(struct conversion *conversion, size_t depth)
{
    yaml_event_type_t type = conversion->event.type;
    size_t weight_before = conversion->weight;
    size_t deepest_before = conversion->deepest;
    char *anchor = copy_anchor(&conversion->event);
    json_t *value = NULL;
    conversion->weight += VALUE_WEIGHT;
    conversion->deepest = depth;
    if (type == YAML_SCALAR_EVENT)
        value = convert_scalar(conversion);
    else if (type == YAML_ALIAS_EVENT)
        value = convert_alias(conversion, depth);
    else if (depth <= DEEPEST_NESTING)
        value =
            (type == YAML_SEQUENCE_START_EVENT ? convert_sequence : convert_mapping)(conversion, depth + 1);
    if (!conversion->failed_line &&
        (conversion->deepest > DEEPEST_NESTING || conversion->weight > LARGEST_RECORD)) {
        if (conversion->deepest > DEEPEST_NESTING)
            error_format(conversion->err,
                         "the document nests over %d deep; look for brackets that are not closed",
                         DEEPEST_NESTING);
        else
            explain_size(conversion->err);
        value = fail_here(conversion, value);
    }
    if (anchor && value && depth)
        json_object_set_new_nocheck(conversion->anchors, anchor,
                                    json_pack("[OII]", value,
                                              (json_int_t)(conversion->weight - weight_before),
                                              (json_int_t)(conversion->deepest - depth)));
    conversion->deepest = MAX(conversion->deepest, deepest_before);
    free(anchor);
    return value;
}

static void visit_document(struct conversion *conversion)
{
    json_object_clear(conversion->anchors);
    begin_unit(conversion);
    if (conversion->event.type != YAML_SEQUENCE_START_EVENT) {
        visit_unit(conversion, convert(conversion, 0), "");
        return;
    }
    while (next_event(conversion) && conversion->event.type != YAML_SEQUENCE_END_EVENT) {
        begin_unit(conversion);
        visit_unit(conversion, convert(conversion, 1), "");
    }
}

size_t yaml_each_as_json(struct stream *stream, yaml_visitor *visit, void *context, struct error *err)
{
    struct conversion conversion = { .stream = stream,
                                     .visit = visit,
                                     .context = context,
                                     .err = err,
                                     .anchors = json_object(),
                                     .outer_key = "",
                                     .key = "" };
    yaml_parser_initialize(&conversion.parser);
    yaml_parser_set_input(&conversion.parser, read_bytes, &conversion);
    while (next_event(&conversion) && conversion.event.type != YAML_STREAM_END_EVENT)
        if (conversion.event.type == YAML_DOCUMENT_START_EVENT && next_event(&conversion))
            visit_document(&conversion);
    yaml_event_delete(&conversion.event);
    yaml_parser_delete(&conversion.parser);
    json_decref(conversion.anchors);
    text_release(&conversion.scalars);
    return conversion.failed_line;
}
