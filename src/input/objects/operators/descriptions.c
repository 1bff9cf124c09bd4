#include "input/objects/operators/descriptions.h"

#include <ctype.h>

#include "base/embedded.h"
#include "base/hash.h"
#include "base/text.h"
#include "decode/common_fields.h"
#include "format/documents.h"
#include "format/expression.h"
#include "model/kind.h"

/* clang-format off */
static const struct field spec_field = OBJECT("spec", FIELDS(
    TEXT("group"), TEXTS("kinds"), TEXT("resource"), ANY("definitions"), ANY("pods"), ANY("deployment"), DROP("")));
/* clang-format on */

/* A kind starts with a capital letter and a resource does not, so one map holds both. */
static uint64_t key_of(const char *name, const char *group)
{
    return hash_mix(hash_text(name), hash_text(group));
}

static void add_kind(struct descriptions *descriptions, json_t *spec, const char *kind)
{
    const char *group = json_string_value(json_object_get(spec, "group"));
    const char *resource = json_string_value(json_object_get(spec, "resource"));
    json_t *deployment = json_object_get(spec, "deployment");
    struct text plural = { 0 };
    for (const char *letter = kind; *letter; letter++)
        text_format(&plural, "%c", tolower((unsigned char)*letter));
    text_format(&plural, "s");
    map_set_index(&descriptions->indices, key_of(kind, group), descriptions->list.len);
    map_set_index(&descriptions->indices, key_of(kind, ""), descriptions->list.len);
    map_set_index(&descriptions->indices, key_of(resource ? resource : text_string(&plural), group),
                  descriptions->list.len);
    vec_push(descriptions->list,
             (struct description){ json_incref(spec), kind, group, deployment,
                                   deployment ? deployment : json_object_get(spec, "pods"),
                                   json_object_get(spec, "definitions") });
    text_release(&plural);
}

static int check_kinds(struct value spec, struct error *err)
{
    if (!strchr(text_at(spec, "group"), '.') || value_length(value_at(spec, "kinds")) == 0)
        return error_set(err, "spec.group or spec.kinds is missing or wrong; write them like group: "
                              "example.com and kinds: [Widget]");
    EACH_CHILD (item, value_at(spec, "kinds")) {
        const char *kind = value_text(item.value);
        if (!isupper((unsigned char)*kind) || strpbrk(kind, "./ "))
            return error_set(err, "\"%.60s\" is not a kind; write it as its objects do, such as Widget",
                             kind);
        if (kind_named(kind, text_at(spec, "group")) != KIND_OTHER)
            return error_set(err, "podsim has its own model of the kind %s; remove the description", kind);
    }
    return 0;
}

static int add_document(void *context, struct value document, const char *implied_kind, struct error *err)
{
    struct value value = value_at(document, "spec");
    uint64_t digest;
    (void)implied_kind;
    if (field_filter_check(value, &spec_field, &digest, NULL, err) || check_kinds(value, err))
        return -1;
    if (value_exists(value_at(value, "pods")) == value_exists(value_at(value, "deployment")))
        return error_set(err, "it needs either spec.pods or spec.deployment; podsim-workloads(7) shows both");
    json_t *spec = field_filter_copy_whole(value);
    json_t *kinds = json_object_get(spec, "kinds");
    int status = expression_check(spec, "$lookup $podsOf", err);
    for (size_t i = 0; status == 0 && i < json_array_size(kinds); i++)
        add_kind(context, spec, json_string_value(json_array_get(kinds, i)));
    json_decref(spec);
    return status;
}

static void add_bundled(struct descriptions *descriptions)
{
    struct error err;
    if (descriptions->has_bundled)
        return;
    descriptions->has_bundled = true;
    for (struct embedded_walk walk = { .prefix = "workloads/", .suffix = ".yaml" }; embedded_next(&walk);) {
        int status = documents_read_text(walk.file->path, walk.file->text, add_document, descriptions, &err);
        assert(status == 0);
        (void)status;
    }
}

int descriptions_add(struct descriptions *descriptions, struct value document, struct error *err)
{
    add_bundled(descriptions);
    if (add_document(descriptions, document, "", err))
        return error_place(err, DESCRIPTION_KIND " %s", text_at(document, "metadata.name"));
    return 0;
}

const struct description *description_of_kind(struct descriptions *descriptions, const char *kind,
                                              const char *group)
{
    add_bundled(descriptions);
    uint32_t index = map_index(&descriptions->indices, key_of(kind, group));
    return index == NONE ? NULL : vec_address(descriptions->list, index);
}

const struct description *description_of_resource(struct descriptions *descriptions, const char *resource,
                                                  const char *group)
{
    return description_of_kind(descriptions, resource, group);
}

void descriptions_release(struct descriptions *descriptions)
{
    EACH (description, descriptions->list)
        json_decref(description->spec);
    vec_release(descriptions->list);
    map_release(&descriptions->indices);
}
