#include "input/objects/operators/conversion.h"

#include <stdio.h>

#include "format/expression.h"

struct converter {
    struct evaluation base;
    struct reader *reader;
    const char *namespace;
    struct conversion *out;
};

static const char *string_at(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static json_t *load(const struct catalog *catalog, sym text)
{
    json_t *tree = json_loads(catalog_text(catalog, text), 0, NULL);
    return tree ? tree : json_object();
}

const struct description *description_for(struct reader *reader, const struct custom_object *object)
{
    return object->position
               ? description_of_kind(&reader->custom.descriptions, object->kind, object->group)
               : description_of_resource(&reader->custom.descriptions, object->kind, object->group);
}

static void index_deployments(struct reader *reader)
{
    struct custom_objects *objects = &reader->custom;
    const struct trace *trace = reader->trace;
    objects->has_deployments = true;
    EACH (write, trace->writes) {
        if (write->kind != KIND_DEPLOYMENT || !(write->flags & WRITE_WHOLE))
            continue;
        uint64_t key = custom_object_key("Deployment", catalog_text(&trace->catalog, write->namespace),
                                         catalog_text(&trace->catalog, write->name));
        const struct write *first = map_pointer(&objects->deployments, key);
        if (!first)
            map_set_pointer(&objects->deployments, key, arena_copy(&objects->arena, write, sizeof *write));
        else
            map_add(&objects->changed_deployments, key, first->revision != write->revision);
    }
}

static json_t *deployment_as_json(struct catalog *catalog, const struct write *write)
{
    json_t *labels = json_object();
    json_t *object = load(catalog, write->body);
    const struct labels *set = catalog_labels(catalog, write->pod_labels);
    EACH (label, *set)
        json_object_set_new(labels, catalog_text(catalog, label->key),
                            json_string(catalog_text(catalog, label->value)));
    json_object_set_new(member_or_create(object, "spec", json_object), "template",
                        json_pack("{s{soso}so}", "metadata", "labels", labels, "annotations",
                                  load(catalog, write->pod_annotations), "spec",
                                  load(catalog, write->pod_spec)));
    return object;
}

static json_t *find_object(struct reader *reader, uint64_t key, bool is_deployment, bool *changes)
{
    struct custom_objects *objects = &reader->custom;
    if (is_deployment && !objects->has_deployments)
        index_deployments(reader);
    const struct write *deployment = map_pointer(&objects->deployments, key);
    uint32_t index = map_index(&objects->by_name, key);
    *changes = map_get(deployment ? &objects->changed_deployments : &objects->changed, key);
    if (deployment)
        return deployment_as_json(&reader->trace->catalog, deployment);
    return index == NONE ? NULL : json_loads(objects->list.at[index].text, 0, NULL);
}

/* An object without a namespace is filed under "default", so look there too if it states none. */
static json_t *look_up(struct converter *converter, const char *kind, const char *name)
{
    bool changes = false;
    json_t *found = find_object(converter->reader, custom_object_key(kind, converter->namespace, name),
                                same(kind, "Deployment"), &changes);
    if (!found && !same(kind, "Deployment")) {
        found = find_object(converter->reader, custom_object_key(kind, "", name), false, &changes);
        if (*string_at(json_object_get(found, "metadata"), "namespace")) {
            json_decref(found);
            found = NULL;
        }
    }
    if (!found || changes)
        snprintf(
            converter->out->obstacle, sizeof converter->out->obstacle,
            found ? "refer to a %.60s that changes, so their pods are left out; give only one version of it"
                  : "refer to a %.60s that is not in the input, so their pods are left out; add it",
            kind);
    return found;
}

static json_t *apply(struct converter *converter, const struct description *description, json_t *object)
{
    return expression_evaluate(&converter->base, description->expression, object, description->definitions);
}

static json_t *call(struct evaluation *evaluation, const char *function, json_t *arguments)
{
    struct converter *converter = (struct converter *)evaluation;
    const char *kind = json_string_value(json_array_get(arguments, 0));
    json_t *second = json_array_get(arguments, 1);
    if (same(function, "$lookup"))
        return kind && json_is_string(second) ? look_up(converter, kind, json_string_value(second)) : NULL;
    const struct description *description =
        kind ? description_of_kind(&converter->reader->custom.descriptions, kind, "") : NULL;
    if (!description)
        return expression_fail(evaluation, "$podsOf names a kind that has no description; add one");
    return apply(converter, description, second);
}

/* Rewrite the words in braces as model/operator_spec.h says. */
static json_t *with_numbered_placeholders(const char *text)
{
    static const char *const words[PLACEHOLDERS] = { "{name}", "{role}", "{group}", "{replica}", "{index}" };
    struct text numbered = { 0 };
    while (*text) {
        size_t word = 0;
        while (word < PLACEHOLDERS && !starts_with(text, words[word]))
            word++;
        if (word < PLACEHOLDERS)
            text_format(&numbered, "{%zu}", word);
        else
            text_append(&numbered, text, 1);
        text += word < PLACEHOLDERS ? strlen(words[word]) : 1;
    }
    json_t *result = json_string(text_string(&numbered));
    text_release(&numbered);
    return result;
}

static void number_placeholders(json_t *role)
{
    const char *key;
    json_t *value;
    const char *pod_name = string_at(role, "podName");
    json_object_set_new(role, "podName",
                        with_numbered_placeholders(*pod_name ? pod_name : "{name}-{role}-{index}"));
    json_object_foreach(json_object_get(role, "labels"), key, value) if (json_is_string(value))
        json_object_iter_set_new(json_object_get(role, "labels"), json_object_key_to_iter(key),
                                 with_numbered_placeholders(json_string_value(value)));
}

/* Take over `spec`.  It is copied first, because its parts are shared with the description. */
static char *as_object(const struct description *description, json_t *original, json_t *spec)
{
    json_t *own = json_is_object(spec) ? json_deep_copy(spec) : json_object();
    json_t *metadata = json_deep_copy(json_object_get(original, "metadata"));
    const char *key = *string_at(metadata, "name") ? "name" : "generateName";
    json_t *roles = json_object_get(own, "roles");
    json_decref(spec);
    for (size_t i = 0; i < json_array_size(roles); i++)
        number_placeholders(json_array_get(roles, i));
    json_object_set_new(own, "kind", json_sprintf("%s.%s", description->kind, description->group));
    if (*string_at(metadata, key))
        json_object_set_new(metadata, key,
                            json_sprintf("%s/%s", description->kind, string_at(metadata, key)));
    if (*string_at(own, "queue"))
        json_object_set(member_or_create(metadata, "annotations", json_object),
                        "scheduling.volcano.sh/queue-name", json_object_get(own, "queue"));
    return canonical_json(
        json_pack("{sssoso}", "kind",
                  kind_name(description->is_deployment ? KIND_OPERATOR_DEPLOYMENT : KIND_OPERATOR_WORKLOAD),
                  "metadata", metadata, "spec", own));
}

int convert_object(struct reader *reader, const struct custom_object *object, struct conversion *out,
                   struct error *err)
{
    const struct description *description = description_for(reader, object);
    json_t *original = json_loads(object->text, 0, NULL);
    *out = (struct conversion){ 0 };
    if (!original)
        return error_set(err, "it has a text or a number that podsim cannot read; correct it");
    struct converter converter = { { .call = call, .err = err },
                                   reader,
                                   string_at(json_object_get(original, "metadata"), "namespace"),
                                   out };
    json_t *spec = apply(&converter, description, original);
    bool has_template = description->is_deployment ? json_object_get(spec, "template") != NULL
                                                   : json_array_size(json_object_get(spec, "roles")) > 0;
    if (!has_template && !converter.base.failed && !*out->obstacle)
        snprintf(
            out->obstacle, sizeof out->obstacle,
            "have no pod template where their description looks for one; check the spelling and indentation");
    if (converter.base.failed || *out->obstacle)
        json_decref(spec);
    else
        out->text = as_object(description, original, spec);
    json_decref(original);
    return converter.base.failed && !*out->obstacle ? -1 : 0;
}
