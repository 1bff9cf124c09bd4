/* decode_objects.c - decode objects other than pods, each through its kind's descriptor */
#include "base/hash.h"
#include "base/text.h"
#include "decode/decode.h"

struct int_or_percent decode_int_or_percent(struct decoder *decoder, struct value from, const char *key,
                                            struct int_or_percent fallback)
{
    const char *text = text_at(from, key);
    if (!*text)
        return fallback;
    char *end;
    long number = strtol(text, &end, 10);
    if (end == text || number < 0 || number > MOST_REPLICAS || (*end && !same(end, "%"))) {
        decode_fail(decoder, key, "%s is \"%s\"; write a number of pods or a percentage, as in 2 or 25%%",
                    key, text);
        return fallback;
    }
    return (struct int_or_percent){ (int32_t)number, *end == '%' };
}

const void *decode_body(struct decoder *decoder, enum kind kind, sym text)
{
    uint64_t key = key_pair(kind, text);
    const void *body = map_pointer(&decoder->catalog->decoded, key);
    if (body || !kind_types[kind]->decode)
        return body;
    body = kind_types[kind]->decode(decoder, decode_json(decoder, text));
    map_set_pointer(&decoder->catalog->decoded, key, decoder->failed ? NULL : body);
    return body;
}

const struct object *decode_object(struct decoder *decoder, enum kind kind, struct object_name name,
                                   sym labels, sym body)
{
    struct catalog *catalog = decoder->catalog;
    struct object *object = ARENA_NEW(&catalog->arena, struct object, 1);
    *object = (struct object){ .kind = kind, .namespace = name.namespace, .name = name.name, .body = body };
    object->id = catalog_id(catalog, kind, name.namespace, name.name);
    object->labels = catalog_labels(catalog, labels);
    object->decoded = decode_body(decoder, kind, body);
    return object;
}
