/* patch_keep.c - filters a patch by the same list of fields as an object, so that no secret is stored */
#include "base/hash.h"
#include "input/objects/patch.h"

static const struct field metadata_field =
    OBJECT("metadata", FIELDS(MAP("labels"), MAP("annotations"), DROP("*")));
static const struct field pod_spec_field = OBJECT("spec", pod_spec_fields);
static const struct field template_field = OBJECT("template", FIELDS(DROP("*")));
static const struct field scalar_field = TEXT("");

static bool is_scalar(const struct field *field)
{
    return field->type == FIELD_TEXT || field->type == FIELD_LOOSE_TEXT || field->type == FIELD_DIGEST ||
           field->type == FIELD_INTEGER || field->type == FIELD_FLAG;
}

static bool is_list(const struct field *field)
{
    return field->type == FIELD_TEXTS || field->type == FIELD_OBJECTS || field->type == FIELD_SOME_OBJECTS;
}

/* Return the field that `key` names within `parent`.  For a list, `key` is ignored.  The result's type is
 * FIELD_END if podsim does not keep the field. */
static struct field field_below(enum kind kind, const struct field *parent, const char *key)
{
    static const struct field dropped = DROP("");
    bool is_root = parent->fields == kind_types[kind]->fields && !*parent->name;
    bool is_pod = parent->fields == template_field.fields || (is_root && kind == KIND_POD);
    if (is_list(parent))
        return parent->fields ? (struct field)OBJECT("item", parent->fields) : scalar_field;
    if (parent->type == FIELD_MAP)
        return !same(parent->name, "annotations") || annotation_is_kept(key) ? scalar_field : dropped;
    if (parent->type != FIELD_OBJECT)
        return dropped;
    if ((is_root || is_pod) && same(key, "metadata"))
        return metadata_field;
    if (is_pod && same(key, "spec"))
        return pod_spec_field;
    if (kind_is_workload(kind) && same(parent->name, "spec") && same(key, "template"))
        return template_field;
    return *field_named(parent->fields, key);
}

/* Return the part of `value` that podsim keeps, or NULL if there is none. */
static json_t *filter(enum kind kind, const struct field *field, struct value value)
{
    enum value_type type = value_type(value);
    if (field->type == FIELD_END)
        return NULL;
    if (type == VALUE_ABSENT)
        return json_null();
    if (!value_is_container(value) && is_scalar(field))
        return field_filter_copy_whole(value);
    if (!value_is_container(value) || (type == VALUE_LIST) != is_list(field))
        return NULL;
    json_t *kept = type == VALUE_LIST ? json_array() : json_object();
    EACH_CHILD (child, value) {
        struct field below = same(child.key, "$patch") ? scalar_field : field_below(kind, field, child.key);
        if (type == VALUE_LIST)
            json_array_append_new(kept, filter(kind, &below, child.value));
        else
            json_object_set_new(kept, child.key, filter(kind, &below, child.value));
    }
    if (type == VALUE_LIST || json_object_size(kept) || value_length(value) == 0)
        return kept;
    json_decref(kept);
    return NULL;
}

/* Return the field that a JSON Pointer refers to, and append the pointer's keys to `steps`. */
static struct field follow(enum kind kind, const char *pointer, json_t *steps)
{
    struct field field = OBJECT("", kind_types[kind]->fields);
    struct text key = { 0 };
    while (*pointer == '/' && field.type != FIELD_END) {
        text_reset(&key);
        for (pointer++; *pointer && *pointer != '/'; pointer++) {
            bool escaped = pointer[0] == '~' && (pointer[1] == '0' || pointer[1] == '1');
            text_append(&key, escaped && pointer[1] == '1' ? "/" : pointer, 1);
            pointer += escaped;
        }
        json_array_append_new(steps, json_string(text_string(&key)));
        field = field_below(kind, &field, text_string(&key));
    }
    text_release(&key);
    return field;
}

/* Return one JSON Patch operation as {"op", "path", "from", "value"}, with each pointer split into a list of
 * keys.  Return NULL if the operation is not kept. */
static json_t *filter_operation(enum kind kind, struct value operation)
{
    const char *name = text_at(operation, "op");
    json_t *path = json_array();
    json_t *from = json_array();
    struct value value = value_at(operation, "value");
    struct field field = follow(kind, text_at(operation, "path"), path);
    bool kept = is_one_of(name, "add replace remove move copy") && field.type != FIELD_END &&
                json_array_size(path) && follow(kind, text_at(operation, "from"), from).type != FIELD_END;
    json_t *result = kept ? json_pack("{sssOsOso}", "op", name, "path", path, "from", from, "value",
                                      filter(kind, &field, value))
                          : NULL;
    json_decref(path);
    json_decref(from);
    return result;
}

/* Return a digest of the patch's changes to the pod template, or 0 if there are none.  Any such change starts
 * a rollout, even in a field that podsim does not keep.  A server-side apply does not count, because it
 * repeats the template whether or not that changed. */
static uint64_t template_change(struct value patch)
{
    uint64_t digest = 0;
    struct value template = value_at(patch, "spec.template");
    if (value_exists(template) && !value_exists(value_at(patch, "kind")))
        digest = value_digest(template, NULL);
    EACH_CHILD (operation, patch)
        if (starts_with(text_at(operation.value, "path"), "/spec/template") &&
            !same(text_at(operation.value, "op"), "test"))
            digest = hash_mix(digest, value_digest(operation.value, NULL));
    return digest;
}

void patch_keep(struct decoder *decoder, struct write *write, enum kind kind, struct value patch)
{
    json_t *kept = value_type(patch) == VALUE_LIST
                       ? json_array()
                       : filter(kind, &(struct field)OBJECT("", kind_types[kind]->fields), patch);
    if (json_is_array(kept))
        EACH_CHILD (operation, patch)
            json_array_append_new(kept, filter_operation(kind, operation.value));
    uint64_t rollout = kind_is_workload(kind) ? template_change(patch) : 0;
    if (rollout)
        write->revision = rollout;
    if (json_array_size(kept) + json_object_size(kept) || rollout)
        write->patch = decode_intern(decoder, kept ? kept : json_object());
    else
        json_decref(kept);
}
