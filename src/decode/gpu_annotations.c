#include "decode/gpu_annotations.h"

#include "base/hash.h"
#include "base/text.h"

enum { MOST_GPUS_IN_POD = 1024 };

static int64_t number_in(struct decoder *decoder, const json_t *annotations, const char *key,
                         int64_t fallback, int64_t most)
{
    const char *text = json_string_value(json_object_get(annotations, key));
    int64_t number = fallback;
    if (text && (!parse_integer(text, &number) || number < 0 || number > most))
        decode_fail(decoder, key, "%s is \"%s\"; write a whole number from 0 to %lld", key, text,
                    (long long)most);
    return decoder->failed ? 0 : number;
}

static int64_t requested_milli(struct decoder *decoder, const json_t *annotations)
{
    int64_t count = number_in(decoder, annotations, GPU_COUNT,
                              json_object_get(annotations, GPU_MILLI) != NULL, MOST_GPUS_IN_POD);
    int64_t each = number_in(decoder, annotations, GPU_MILLI, WHOLE_GPU, WHOLE_GPU);
    return count * (count > 1 && each ? WHOLE_GPU : each); /* only a pod with one GPU can share it */
}

static void require_models(json_t *spec, const char *list)
{
    json_t *models = json_array();
    for (list += strspn(list, "| "); *list; list += strspn(list, "| ")) {
        json_array_append_new(models, json_stringn(list, strcspn(list, "| ")));
        list += strcspn(list, "| ");
    }
    json_t *wanted = json_pack("{ssssso}", "key", GPU_MODEL, "operator", "In", "values", models);
    json_t *terms = NULL;
    if (json_array_size(models)) {
        json_t *affinity =
            member_or_create(member_or_create(spec, "affinity", json_object), "nodeAffinity", json_object);
        terms = member_or_create(member_or_create(affinity, REQUIRED, json_object), "nodeSelectorTerms",
                                 json_array);
    }
    if (terms && json_array_size(terms) == 0)
        json_array_append_new(terms, json_object());
    for (size_t i = 0; i < json_array_size(terms); i++) {
        json_t *expressions = member_or_create(json_array_get(terms, i), "matchExpressions", json_array);
        if (!json_equal(wanted, json_array_get(expressions, json_array_size(expressions) - 1)))
            json_array_append(expressions, wanted);
    }
    json_decref(wanted);
}

static sym add_gpu_request(struct decoder *decoder, sym text, const json_t *annotations)
{
    int64_t milli = requested_milli(decoder, annotations);
    if (milli == 0)
        return text;
    const char *models = json_string_value(json_object_get(annotations, GPU_MODEL));
    json_t *spec = json_loads(catalog_text(decoder->catalog, text), 0, NULL);
    json_t *container = json_array_get(json_object_get(spec, "containers"), 0);
    json_object_set_new(
        member_or_create(member_or_create(container, "resources", json_object), "requests", json_object),
        GPU_MILLI, json_sprintf("%lld", (long long)milli));
    require_models(spec, models ? models : "");
    return spec ? decode_intern(decoder, spec) : text;
}

sym spec_with_gpus(struct decoder *decoder, sym spec, sym annotations)
{
    struct catalog *catalog = decoder->catalog;
    if (!annotations || decoder->failed ||
        !strstr(catalog_text(catalog, annotations), "alibabacloud.com/gpu-"))
        return spec;
    uint64_t key = hash_mix(MEMO_WITH_GPUS, key_pair(spec, annotations));
    if (!map_get(&catalog->decoded, key)) {
        json_t *tree = json_loads(catalog_text(catalog, annotations), 0, NULL);
        sym with_gpus = add_gpu_request(decoder, spec, tree);
        map_set(&catalog->decoded, key, decoder->failed ? 0 : with_gpus);
        json_decref(tree);
    }
    return decoder->failed ? spec : (sym)map_get(&catalog->decoded, key);
}
