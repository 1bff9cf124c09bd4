#include "input/objects/huge_numbers.h"

/* Text in these fields is never a number, however it looks. */
#define TEXT_FIELDS                                                                                          \
    "metadata name image selector nodeSelector matchLabels matchExpressions matchFields taints key value"
#define POD_COUNTS                                                                                           \
    "replicas parallelism completions minMember minAvailable maxUnavailable maxSurge start count"

/* The number that replaces `value`, or NULL if podsim can hold the value. */
static json_t *reduced(const char *name, const json_t *value)
{
    const json_int_t most = is_one_of(name, POD_COUNTS) ? MOST_REPLICAS : LARGEST_QUANTITY / 1000;
    const json_int_t instead = same(name, "replicas") ? REDUCED_REPLICAS : most;
    const char *text = json_string_value(value); /* a quantity, or a number beyond 64 bits */
    if (text && quantity_is_too_large(text + (*text == '-')))
        return json_integer(*text == '-' ? -instead : instead);
    return json_integer_value(value) > most ? json_integer(instead) : NULL;
}

static size_t reduce_numbers(json_t *tree)
{
    size_t count = 0;
    const char *key;
    json_t *value;
    for (size_t i = 0; i < json_array_size(tree); i++)
        count += reduce_numbers(json_array_get(tree, i));
    json_object_foreach(tree, key, value)
    {
        if (is_one_of(key, TEXT_FIELDS))
            continue;
        json_t *smaller = reduced(key, value);
        count += smaller ? json_object_set_new(tree, key, smaller) == 0 : reduce_numbers(value);
    }
    return count;
}

int capture_logged_object(struct reader *reader, struct write *write, struct value object,
                          struct notes *notes)
{
    if (capture_object(reader, write, object) == 0)
        return 0;
    json_t *tree = field_filter_copy_whole(object);
    if (reduce_numbers(tree) == 0) {
        json_decref(tree);
        return -1;
    }
    char *text = canonical_json(tree);
    struct parser *parser = parser_create();
    reader->decoder.failed = parser_parse(parser, text, &object);
    int status = reader->decoder.failed ? -1 : capture_object(reader, write, object);
    notes_add(notes, NOTE_GUESS, status == 0,
              catalog_full_name(&reader->trace->catalog, write->namespace, write->name).text,
              "logged objects have a number beyond podsim's limits, so podsim uses a smaller one");
    parser_destroy(parser);
    free(text);
    return status;
}
