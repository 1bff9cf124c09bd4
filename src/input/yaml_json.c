#include "input/yaml_json.h"

#include <jansson.h>
#include <yaml.h>

#include "base/text.h"

/* Aliases can make a small file stand for an endless one. */
enum { DEEPEST = 200, MOST_ADDED_BY_ALIASES = 2000000 };

struct conversion {
    yaml_document_t *document;
    size_t values_left;
    size_t line; /* of what is being converted */
    struct error *err;
};

static json_t *convert(struct conversion *conversion, const yaml_node_t *node, int depth);

static const char *scalar_text(const yaml_node_t *node)
{
    return node && node->type == YAML_SCALAR_NODE ? (const char *)node->data.scalar.value : "";
}

static json_t *convert_scalar(const yaml_node_t *node)
{
    const char *text = scalar_text(node);
    int64_t number;
    if (node->data.scalar.style != YAML_PLAIN_SCALAR_STYLE)
        return json_string_nocheck(text);
    if (!*text || is_one_of(text, "~ null Null NULL"))
        return json_null();
    if (is_one_of(text, "true True TRUE false False FALSE"))
        return json_boolean(*text == 't' || *text == 'T');
    bool padded = text[0] == '0' && text[1];
    return !padded && parse_integer(text, &number) ? json_integer(number) : json_string_nocheck(text);
}

static json_t *convert_sequence(struct conversion *conversion, const yaml_node_t *node, int depth)
{
    json_t *list = json_array();
    for (yaml_node_item_t *item = node->data.sequence.items.start; item < node->data.sequence.items.top;
         item++) {
        if (json_array_append_new(
                list, convert(conversion, yaml_document_get_node(conversion->document, *item), depth))) {
            json_decref(list);
            return NULL;
        }
    }
    return list;
}

static json_t *convert_mapping(struct conversion *conversion, const yaml_node_t *node, int depth)
{
    json_t *object = json_object();
    for (yaml_node_pair_t *pair = node->data.mapping.pairs.start; pair < node->data.mapping.pairs.top;
         pair++) {
        const yaml_node_t *key = yaml_document_get_node(conversion->document, pair->key);
        json_t *value = NULL;
        if (key->type != YAML_SCALAR_NODE || json_object_get(object, scalar_text(key))) {
            conversion->line = key->start_mark.line + 1;
            if (key->type != YAML_SCALAR_NODE)
                error_format(conversion->err, "a key is not plain text; if this is a template, render it "
                                              "first, as with `helm template`");
            else
                error_format(conversion->err,
                             "the key \"%s\" appears twice; remove one, or put --- between two objects",
                             scalar_text(key));
        } else {
            value = convert(conversion, yaml_document_get_node(conversion->document, pair->value), depth);
        }
        if (json_object_set_new_nocheck(object, scalar_text(key), value)) {
            json_decref(object);
            return NULL;
        }
    }
    json_t *merged = json_incref(json_object_get(object, "<<"));
    json_object_del(object, "<<");
    json_object_update_missing(object, merged);
    for (size_t i = 0; i < json_array_size(merged); i++)
        json_object_update_missing(object, json_array_get(merged, i));
    json_decref(merged);
    return object;
}

static json_t *convert(struct conversion *conversion, const yaml_node_t *node, int depth)
{
    if (depth > DEEPEST || conversion->values_left == 0) {
        error_format(conversion->err,
                     "the document nests over %d deep, or its aliases add over %d values; look for an alias "
                     "inside its own anchor",
                     DEEPEST, MOST_ADDED_BY_ALIASES);
        return NULL;
    }
    conversion->values_left--;
    if (node->type == YAML_SCALAR_NODE)
        return convert_scalar(node);
    return (node->type == YAML_SEQUENCE_NODE ? convert_sequence : convert_mapping)(conversion, node,
                                                                                   depth + 1);
}

static const yaml_node_t *member(yaml_document_t *document, const yaml_node_t *node, const char *key)
{
    if (node->type != YAML_MAPPING_NODE)
        return NULL;
    for (yaml_node_pair_t *pair = node->data.mapping.pairs.start; pair < node->data.mapping.pairs.top; pair++)
        if (same(scalar_text(yaml_document_get_node(document, pair->key)), key))
            return yaml_document_get_node(document, pair->value);
    return NULL;
}

static int visit_node(struct conversion *conversion, const yaml_node_t *node, const char *implied_kind,
                      yaml_visitor *visit, void *context)
{
    conversion->line = node->start_mark.line + 1;
    json_t *tree = convert(conversion, node, 0);
    if (!tree)
        return -1;
    char *json = json_dumps(tree, JSON_COMPACT | JSON_ENCODE_ANY);
    json_decref(tree);
    int status = json ? visit(context, json, implied_kind, conversion->err)
                      : error_set(conversion->err, "not UTF-8 text; convert it with iconv");
    free(json);
    return status;
}

/* A List is converted an item at a time: each gets its own line, and the whole is never held twice. */
static size_t visit_document(yaml_document_t *document, yaml_visitor *visit, void *context, struct error *err)
{
    size_t nodes = (size_t)(document->nodes.top - document->nodes.start);
    struct conversion conversion = { document, 20 * nodes + MOST_ADDED_BY_ALIASES, 0, err };
    const yaml_node_t *root = yaml_document_get_root_node(document);
    const yaml_node_t *items = member(document, root, "items");
    const char *kind = scalar_text(member(document, root, "kind"));
    const char *suffix = strstr(kind, "List");
    if (!items || items->type != YAML_SEQUENCE_NODE || !suffix || !same(suffix, "List"))
        return visit_node(&conversion, root, "", visit, context) ? conversion.line : 0;
    char implied_kind[64];
    snprintf(implied_kind, sizeof implied_kind, "%.*s", (int)(suffix - kind), kind);
    for (yaml_node_item_t *item = items->data.sequence.items.start; item < items->data.sequence.items.top;
         item++)
        if (visit_node(&conversion, yaml_document_get_node(document, *item), implied_kind, visit, context))
            return conversion.line;
    return 0;
}

static size_t explain_syntax(const yaml_parser_t *parser, struct error *err)
{
    if (parser->error == YAML_READER_ERROR)
        error_format(err,
                     "not UTF-8 text, or not a known format (%s); unpack or convert it, and pipe it in as -",
                     parser->problem);
    else
        error_format(err, "not valid YAML: %s%s%s; check the indentation and quoting there", parser->problem,
                     parser->context ? " " : "", parser->context ? parser->context : "");
    return parser->problem_mark.line + 1;
}

size_t yaml_each_as_json(const char *text, size_t size, yaml_visitor *visit, void *context, struct error *err)
{
    yaml_parser_t parser;
    yaml_parser_initialize(&parser);
    yaml_parser_set_input_string(&parser, (const unsigned char *)text, size);
    size_t failed_line = 0;
    for (bool more = true; more && !failed_line;) {
        yaml_document_t document;
        if (!yaml_parser_load(&parser, &document)) {
            failed_line = explain_syntax(&parser, err);
            break;
        }
        more = yaml_document_get_root_node(&document);
        if (more)
            failed_line = visit_document(&document, visit, context, err);
        yaml_document_delete(&document);
    }
    yaml_parser_delete(&parser);
    return failed_line;
}
