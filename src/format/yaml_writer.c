#include "format/yaml_writer.h"

#include <ctype.h>
#include <strings.h>
#include <yaml.h>

static int append_output(void *out, unsigned char *bytes, size_t size)
{
    text_append(out, (const char *)bytes, size);
    return 1;
}

/* libyaml quotes what would break the syntax, but does not know which words have a type. */
static bool needs_quotes(const char *text)
{
    static const char *const typed[] = { "y", "n", "yes", "no", "on", "off", "true", "false", "null" };
    for (size_t i = 0; i < ARRAY_LEN(typed); i++)
        if (strcasecmp(text, typed[i]) == 0)
            return true;
    return !isalpha((unsigned char)*text);
}

static int add_scalar(yaml_document_t *document, const char *text, bool is_quoted)
{
    yaml_scalar_style_t style = is_quoted ? YAML_DOUBLE_QUOTED_SCALAR_STYLE : YAML_PLAIN_SCALAR_STYLE;
    return yaml_document_add_scalar(document, NULL, (yaml_char_t *)text, -1,
                                    strchr(text, '\n') ? YAML_LITERAL_SCALAR_STYLE : style);
}

static int add_node(yaml_document_t *document, const json_t *tree)
{
    if (json_is_string(tree))
        return add_scalar(document, json_string_value(tree), needs_quotes(json_string_value(tree)));
    if (json_is_array(tree)) {
        int list = yaml_document_add_sequence(document, NULL, YAML_BLOCK_SEQUENCE_STYLE);
        for (size_t i = 0; i < json_array_size(tree); i++)
            yaml_document_append_sequence_item(document, list, add_node(document, json_array_get(tree, i)));
        return list;
    }
    if (json_is_object(tree)) {
        int mapping = yaml_document_add_mapping(document, NULL, YAML_BLOCK_MAPPING_STYLE);
        const char *key;
        json_t *member;
        json_object_foreach((json_t *)tree, key, member)
        {
            int name = add_scalar(document, key, needs_quotes(key));
            yaml_document_append_mapping_pair(document, mapping, name, add_node(document, member));
        }
        return mapping;
    }
    char *text = json_dumps(tree, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
    int scalar = add_scalar(document, text, false);
    free(text);
    return scalar;
}

void yaml_write(struct text *out, const json_t *tree)
{
    yaml_emitter_t emitter;
    yaml_document_t document;
    yaml_emitter_initialize(&emitter);
    yaml_emitter_set_output(&emitter, append_output, out);
    yaml_emitter_set_width(&emitter, -1);
    yaml_document_initialize(&document, NULL, NULL, NULL, 1, 1);
    add_node(&document, tree);
    yaml_emitter_dump(&emitter, &document); /* which releases the document */
    yaml_emitter_flush(&emitter);
    yaml_emitter_delete(&emitter);
}
