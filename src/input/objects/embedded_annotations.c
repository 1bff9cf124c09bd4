/* embedded_annotations.c - keeps the body of a kind that has whole maps of annotations among its fields */
#include "base/hash.h"
#include "input/objects/reader.h"

static void drop_annotations(struct decoder *decoder, json_t *annotations)
{
    const char *key;
    json_t *value;
    void *next;
    json_object_foreach_safe(annotations, next, key, value)
    {
        if (annotation_is_kept(key))
            continue;
        if (starts_with(key, "podsim/"))
            decode_fail(decoder, key, UNKNOWN_ANNOTATION, key);
        json_object_del(annotations, key);
    }
}

static void prune(struct decoder *decoder, json_t *tree)
{
    const char *key;
    json_t *member;
    for (size_t i = 0; i < json_array_size(tree); i++)
        prune(decoder, json_array_get(tree, i));
    json_object_foreach(tree, key, member)(same(key, "annotations") ? drop_annotations : prune)(decoder,
                                                                                                member);
}

sym keep_with_annotations(struct reader *reader, struct value object, const struct field *fields)
{
    struct decoder *decoder = &reader->decoder;
    const struct field root = OBJECT("", fields);
    uint64_t digest = 0;
    decoder->failed = decoder->failed ||
                      field_filter_check(object, &root, &digest, &reader->trace->reading_notes, decoder->err);
    uint64_t key = hash_mix((uintptr_t)fields, digest);
    if (!decoder->failed && !map_get(&reader->seen, key)) {
        json_t *tree = field_filter_copy(object, &root);
        prune(decoder, tree);
        map_set(&reader->seen, key, decode_intern(decoder, tree));
    }
    return decoder->failed ? 0 : (sym)map_get(&reader->seen, key);
}
