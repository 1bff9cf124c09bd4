#include "policy/volcano/arguments.h"

#include <stdio.h>

#include "base/bits.h"
#include "base/suggest.h"
#include "base/text.h"

enum { HIGHEST_WEIGHT = 100000 }; /* so that a node's total fits in 32 bits */

/* The value of `key`, or an absent value if its type is not one of `types`.  `wanted` describes those types
 * for the warning. */
static struct value typed(struct arguments *arguments, const char *key, uint64_t types, const char *wanted)
{
    struct value value = value_get(arguments->map, key);
    vec_push(arguments->asked, catalog_intern(arguments->decoder->catalog, key));
    if (!value_exists(value) || (types & BIT(value_type(value))))
        return value;
    notes_count(arguments->notes, NOTE_WARNING, key,
                "arguments of %s have the wrong type, so Volcano and podsim ignore them; write %s",
                arguments->plugin, wanted);
    return (struct value){ 0 };
}

double argument_number(struct arguments *arguments, const char *key, double fallback)
{
    struct value value = typed(arguments, key, BIT(VALUE_INTEGER) | BIT(VALUE_REAL), "unquoted numbers");
    return value_exists(value) ? value_real(value) : fallback;
}

bool argument_flag(struct arguments *arguments, const char *key, bool fallback)
{
    struct value value = typed(arguments, key, BIT(VALUE_FLAG), "an unquoted true or false");
    return value_exists(value) ? value_flag(value) : fallback;
}

const char *argument_text(struct arguments *arguments, const char *key)
{
    return value_text(typed(arguments, key, BIT(VALUE_TEXT), "text"));
}

int32_t argument_integer(struct arguments *arguments, const char *key, int32_t fallback)
{
    int64_t number =
        value_integer(typed(arguments, key, BIT(VALUE_INTEGER), "unquoted whole numbers"), fallback);
    return (int32_t)MAX(INT32_MIN, MIN(number, INT32_MAX));
}

int32_t argument_weight(struct arguments *arguments, const char *key, int32_t fallback)
{
    int32_t weight = argument_integer(arguments, key, fallback);
    if (weight >= 0 && weight <= HIGHEST_WEIGHT)
        return weight;
    decode_fail(arguments->decoder, key, "%s is %d, which podsim does not model; write a weight from 0 to %d",
                key, weight, HIGHEST_WEIGHT);
    return fallback;
}

static struct resource_weight read_weight(struct arguments *arguments, const char *prefix,
                                          const char *resource)
{
    struct text key = { 0 };
    text_format(&key, "%s.%s", prefix, resource);
    int32_t weight = argument_integer(arguments, text_string(&key), 1);
    text_release(&key);
    return (struct resource_weight){ catalog_resource(arguments->decoder->catalog, resource),
                                     weight < 0 ? 1 : weight };
}

resource_weights argument_resource_weights(struct arguments *arguments, const char *prefix)
{
    VEC(struct resource_weight) weights = { 0 };
    resource_weights kept;
    struct full_name list;
    snprintf(list.text, sizeof list.text, "%s.resources", prefix);
    char *names = mem_string(argument_text(arguments, list.text));
    vec_push(weights, read_weight(arguments, prefix, "cpu"));
    vec_push(weights, read_weight(arguments, prefix, "memory"));
    for (char *rest = names, *name; (name = strsep(&rest, ", \t\n"));) {
        if (!*name)
            continue;
        struct resource_weight weight = read_weight(arguments, list.text, name);
        bool is_new = true;
        EACH (earlier, weights)
            is_new &= earlier->resource != weight.resource;
        if (is_new)
            vec_push(weights, weight);
    }
    free(names);
    arena_keep(&arguments->decoder->catalog->arena, kept, weights);
    return kept;
}

void arguments_finish(struct arguments *arguments)
{
    const struct catalog *catalog = arguments->decoder->catalog;
    EACH_CHILD (entry, arguments->map) {
        struct suggestion nearest = { 0 };
        if (index_vec_has(&arguments->asked, symbols_find(&catalog->symbols, entry.key)))
            continue;
        EACH (key, arguments->asked)
            suggestion_consider(&nearest, entry.key, catalog_text(catalog, *key));
        notes_count(arguments->notes, NOTE_WARNING, entry.key,
                    "arguments of %s are not modelled, and are ignored%s%s%s", arguments->plugin,
                    nearest.word ? "; did you mean " : "", nearest.word ? nearest.word : "",
                    nearest.word ? "?" : "");
    }
    vec_release(arguments->asked);
}
