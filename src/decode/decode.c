/* decode.c - the decoder's state, and decoding of single values */
#include "decode/decode.h"

#include <inttypes.h>

#include "base/text.h"
#include "format/bounds.h"

void decoder_init(struct decoder *decoder, struct catalog *catalog, struct error *err)
{
    *decoder = (struct decoder){ catalog, parser_create(), err, false };
}

void decoder_release(struct decoder *decoder)
{
    parser_destroy(decoder->parser);
    decoder->parser = NULL;
}

void decode_fail(struct decoder *decoder, const char *culprit, const char *format, ...)
{
    if (decoder->failed)
        return;
    va_list args;
    va_start(args, format);
    vsnprintf(decoder->err->message, sizeof decoder->err->message, format, args);
    va_end(args);
    error_blame(decoder->err, culprit);
    decoder->failed = true;
}

struct value decode_json(struct decoder *decoder, sym text)
{
    struct value root = { 0 };
    const char *problem =
        text ? parser_parse(decoder->parser, catalog_text(decoder->catalog, text), &root) : NULL;
    if (problem)
        decode_fail(decoder, "", "an object stored in the file is damaged (%s); create the file again",
                    problem);
    return root;
}

sym decode_intern(struct decoder *decoder, json_t *tree)
{
    char *text = canonical_json(tree);
    sym symbol = catalog_intern(decoder->catalog, text);
    free(text);
    return symbol;
}

struct value decode_strictly(struct decoder *decoder, struct value value, const struct field *field)
{
    uint64_t digest = 0;
    decoder->failed = decoder->failed || field_filter_check(value, field, &digest, NULL, decoder->err);
    return decode_json(decoder, decoder->failed || !value_exists(value)
                                    ? 0
                                    : decode_intern(decoder, field_filter_copy(value, field)));
}

static const char *last_key(const char *path)
{
    const char *stop = strrchr(path, '.');
    return stop ? stop + 1 : path;
}

sym decode_symbol(struct decoder *decoder, struct value from, const char *path)
{
    return catalog_intern(decoder->catalog, text_at(from, path));
}

int32_t decode_integer(struct decoder *decoder, struct value from, const char *path, int32_t fallback,
                       int32_t least, int32_t most)
{
    int64_t number = value_integer(value_at(from, path), fallback);
    if (number >= least && number <= most)
        return (int32_t)number;
    decode_fail(decoder, last_key(path), "%s is %" PRId64 "; write a number from %d to %d", path, number,
                least, most);
    return least;
}

usec decode_seconds(struct decoder *decoder, struct value from, const char *path, usec fallback)
{
    struct value value = value_at(from, path);
    int64_t whole = value_integer(value, 0);
    if (!value_exists(value))
        return fallback;
    if (whole < 0)
        decode_fail(decoder, last_key(path), "%s is negative; write 0 or more seconds", path);
    return MAX(0, MIN(whole, LONGEST / SECOND)) * SECOND;
}

uint32_t decode_resource(struct decoder *decoder, const char *name)
{
    uint32_t resource = decoder->failed ? RESOURCE_CPU : catalog_resource(decoder->catalog, name);
    if (resource == NONE) {
        decode_fail(decoder, name,
                    "the policy created a node or a pod with the resource %s, which neither the input nor "
                    "the policy named before the run",
                    name);
        return RESOURCE_CPU;
    }
    if (resource >= MOST_RESOURCES)
        decode_fail(decoder, name, "the input names over %d resources; remove those that no pod requests",
                    MOST_RESOURCES);
    return resource;
}

int64_t decode_quantity(struct decoder *decoder, const char *resource, const char *text)
{
    int64_t milli = 0;
    struct error err;
    if (quantity_parse(text, &milli, &err))
        decode_fail(decoder, text, "%s: %s", resource, err.message);
    return milli;
}

int decode_choice(struct decoder *decoder, struct value from, const char *path, const char *choices,
                  int fallback)
{
    const char *text = text_at(from, path);
    int choice = *text ? word_index(choices, text) : fallback;
    if (choice < 0)
        decode_fail(decoder, text, "%s is %s%s%s; write one of: %s", path, *text ? "\"" : "missing", text,
                    *text ? "\"" : "", choices);
    return MAX(choice, 0);
}

enum taint_effect decode_effect(struct decoder *decoder, struct value from, bool required)
{
    if (!required && !*text_at(from, "effect"))
        return EFFECT_ANY;
    return (enum taint_effect)(EFFECT_NO_SCHEDULE + decode_choice(decoder, from, "effect",
                                                                  "NoSchedule PreferNoSchedule NoExecute",
                                                                  -1));
}
