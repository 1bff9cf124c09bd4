/* admission_defaults.c - applies LimitRanges and RuntimeClasses to pods that no API server has admitted */
#include "base/hash.h"
#include "base/text.h"
#include "input/history/admission.h"

static json_t *load(const struct admission *admission, sym text)
{
    return json_loads(catalog_text(&admission->trace->catalog, text), 0, NULL);
}

/* Add to the map `holder[key]` each entry of `defaults` that it lacks.  A default may be a JSON number, but a
 * pod spec stores quantities as strings. */
static void add_missing(json_t *holder, const char *key, json_t *defaults)
{
    const char *name;
    json_t *value;
    json_object_foreach(defaults, name, value)
    {
        json_t *map = member_or_create(holder, key, json_object);
        if (!json_object_get(map, name))
            json_object_set_new(map, name,
                                json_is_integer(value) ? json_sprintf("%lld", json_integer_value(value))
                                                       : json_incref(value));
    }
}

/* A missing request comes from the container's own limit, or else from the LimitRange's defaultRequest,
 * default, max or min, in that order.  A missing limit comes from default, or else from max. */
static void limit_container(json_t *container, const json_t *range)
{
    static const char *const request_sources[] = { "defaultRequest", "default", "max", "min" };
    json_t *resources = member_or_create(container, "resources", json_object);
    add_missing(resources, "requests", json_object_get(resources, "limits"));
    for (size_t i = 0; i < ARRAY_LEN(request_sources); i++)
        add_missing(resources, "requests", json_object_get(range, request_sources[i]));
    add_missing(resources, "limits", json_object_get(range, "default"));
    add_missing(resources, "limits", json_object_get(range, "max"));
}

static void apply_limit_range(json_t *spec, const json_t *limit_range)
{
    static const char *const lists[] = { "containers", "initContainers" };
    const json_t *ranges = json_object_get(json_object_get(limit_range, "spec"), "limits");
    for (size_t i = 0; i < json_array_size(ranges); i++) {
        const char *type = json_string_value(json_object_get(json_array_get(ranges, i), "type"));
        for (size_t list = 0; type && same(type, "Container") && list < ARRAY_LEN(lists); list++)
            for (size_t k = 0; k < json_array_size(json_object_get(spec, lists[list])); k++)
                limit_container(json_array_get(json_object_get(spec, lists[list]), k),
                                json_array_get(ranges, i));
    }
}

static void apply_runtime_class(json_t *spec, const json_t *class)
{
    const json_t *scheduling = json_object_get(class, "scheduling");
    member_or_create(spec, "overhead", json_object);
    add_missing(spec, "overhead", json_object_get(json_object_get(class, "overhead"), "podFixed"));
    add_missing(spec, "nodeSelector", json_object_get(scheduling, "nodeSelector"));
    if (json_array_size(json_object_get(scheduling, "tolerations")))
        json_array_extend(member_or_create(spec, "tolerations", json_array),
                          json_object_get(scheduling, "tolerations"));
}

void admission_add_defaults(struct admission *admission, const struct version *version)
{
    const struct write *write = version->write;
    struct catalog *catalog = &admission->trace->catalog;
    size_t index = 0;
    while (index < admission->defaults.len && (admission->defaults.at[index]->kind != write->kind ||
                                               admission->defaults.at[index]->name != write->name ||
                                               admission->defaults.at[index]->namespace != write->namespace))
        index++;
    struct full_name name = catalog_full_name(catalog, write->namespace, write->name);
    bool known = index < admission->defaults.len;
    notes_add(&admission->trace->history_notes, NOTE_GUESS,
              known || (version->time > 0 && write->source == SOURCE_MANIFEST), name.text,
              "LimitRanges or RuntimeClasses are created, changed or deleted during the trace; podsim "
              "applies their last version to the whole trace");
    vec_extend(admission->defaults, index + 1);
    admission->defaults.at[index] = write;
}

sym admission_with_defaults(struct admission *admission, sym namespace, sym text)
{
    uint64_t key = key_pair(namespace, text);
    if (admission->defaults.len == 0 || map_get(&admission->defaulted, key))
        return admission->defaults.len ? (sym)map_get(&admission->defaulted, key) : text;
    struct catalog *catalog = &admission->trace->catalog;
    json_t *spec = load(admission, text);
    const char *runtime = json_string_value(json_object_get(spec, "runtimeClassName"));
    EACH (each, admission->defaults) {
        const struct write *write = *each;
        bool is_range = write->kind == KIND_LIMIT_RANGE;
        if (is_range ? write->namespace != namespace
                     : !runtime || !same(runtime, catalog_text(catalog, write->name)) ||
                           json_object_get(spec, "overhead"))
            continue;
        json_t *body = load(admission, write->body);
        (is_range ? apply_limit_range : apply_runtime_class)(spec, body);
        json_decref(body);
    }
    sym defaulted = decode_intern(admission->decoder, spec);
    map_set(&admission->defaulted, key, defaulted);
    admission_check_bounds(admission, namespace, defaulted);
    return defaulted;
}
