/* patch_keep.c - filters a patch by the same list of fields as an object, so that no secret is stored
 *
 * The log does not give a patch's type, so it is told from the patch:
 *
 *   a list                                                  a JSON Patch
 *   has a directive, such as $setElementOrder               a strategic merge patch
 *   has apiVersion and kind, as every applied one must      a server-side apply
 *   for a custom resource, which takes no strategic merge   a JSON merge patch
 *   made by comparing two versions of the object            a JSON merge patch; the other would have
 * directives any other                                               a strategic merge patch, which is
 * kubectl's default */
#include "base/hash.h"
#include "input/objects/patch_internal.h"

static const struct field metadata_field =
    OBJECT("metadata", FIELDS(MAP("labels"), MAP("annotations"), DROP("*")));
static const struct field pod_spec_field = OBJECT("spec", pod_spec_fields);
static const struct field template_field = OBJECT("template", FIELDS(DROP("*")));
static const struct field scalar_field = TEXT("");

static bool is_scalar(const struct field *field)
{
    return field->type == FIELD_TEXT || field->type == FIELD_LOOSE_TEXT || field->type == FIELD_DIGEST ||
           field->type == FIELD_INTEGER || field->type == FIELD_FLAG || field->type == FIELD_TEXT_OR_OBJECT;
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
        return parent->fields ? (struct field)OBJECT(parent->name, parent->fields) : scalar_field;
    if (parent->type == FIELD_MAP)
        return !same(parent->name, "annotations") || annotation_is_kept(key) ? scalar_field : dropped;
    if (parent->type != FIELD_OBJECT && parent->type != FIELD_TEXT_OR_OBJECT)
        return dropped;
    if ((is_root || is_pod) && same(key, "metadata"))
        return metadata_field;
    if (is_pod && same(key, "spec"))
        return pod_spec_field;
    if (kind_is_workload(kind) && same(parent->name, "spec") && same(key, "template"))
        return template_field;
    return *field_named(parent->fields, key);
}

struct filtering {
    enum kind kind;
    enum patch_type type;
    uint64_t dropped; /* a digest of what was dropped within the pod template */
};

/* A place is a digest of the path from the pod template down, or OUTSIDE_TEMPLATE. */
enum { OUTSIDE_TEMPLATE, TEMPLATE_ROOT };

static uint64_t place_below(uint64_t place, uint64_t step)
{
    return place == OUTSIDE_TEMPLATE ? place : hash_mix(place, step);
}

static void drop(struct filtering *filtering, uint64_t place, struct value value)
{
    bool is_empty = !value_exists(value) || (value_is_container(value) && value_length(value) == 0);
    if (place != OUTSIDE_TEMPLATE && !(is_empty && filtering->type == PATCH_APPLY))
        filtering->dropped += hash_mix(place, value_digest(value, NULL));
}

static json_t *filter(struct filtering *filtering, const struct field *field, uint64_t place,
                      struct value value);

static json_t *filter_list(struct filtering *filtering, const struct field *field, uint64_t place,
                           struct value list)
{
    const struct list_keys *keys = keys_of_list(field->name, PATCH_STRATEGIC);
    struct field item_field = field_below(filtering->kind, field, "");
    json_t *kept = json_array();
    EACH_CHILD (item, list) {
        uint64_t step = keys ? value_digest(value_get(item.value, keys->key), NULL) : json_array_size(kept);
        json_t *part = filter(filtering, &item_field, place_below(place, step), item.value);
        json_array_append_new(kept, part || !field->fields ? part : json_object());
    }
    return kept;
}

/* Return the directive's argument, less the names of fields that are dropped. */
static json_t *filter_directive(struct filtering *filtering, const struct field *parent, uint64_t place,
                                struct child directive)
{
    if (same(directive.key, RETAIN_KEYS)) {
        json_t *kept = json_array();
        EACH_CHILD (key, directive.value)
            if (parent->fields && field_named(parent->fields, value_text(key.value))->type != FIELD_END)
                json_array_append_new(kept, json_string(value_text(key.value)));
        return kept;
    }
    if (same(directive.key, "$patch")) {
        /* It may change nothing but dropped fields, as when it deletes a ConfigMap's volume. */
        if (same(parent->name, "volumes") ||
            (same(value_text(directive.value), "replace") &&
             is_one_of(parent->name, "template metadata annotations spec containers initContainers")))
            drop(filtering, place, directive.value);
        return is_one_of(value_text(directive.value), "delete replace")
                   ? json_string(value_text(directive.value))
                   : NULL;
    }
    bool orders = starts_with(directive.key, ELEMENT_ORDER);
    if (!orders && !starts_with(directive.key, DELETE_FROM_LIST))
        return NULL;
    struct field list = field_below(filtering->kind, parent, strchr(directive.key, '/') + 1);
    if (!is_list(&list)) {
        drop(filtering, place, directive.value);
        return NULL;
    }
    return filter(filtering, &list, OUTSIDE_TEMPLATE, directive.value);
}

static json_t *filter_object(struct filtering *filtering, const struct field *field, uint64_t place,
                             struct value object)
{
    json_t *kept = json_object();
    EACH_CHILD (child, object) {
        struct field below = field_below(filtering->kind, field, child.key);
        uint64_t child_place =
            below.fields == template_field.fields ? TEMPLATE_ROOT : place_below(place, hash_text(child.key));
        if (*child.key == '$')
            json_object_set_new(kept, child.key, filter_directive(filtering, field, child_place, child));
        else if (!same(child.key, "creationTimestamp")) /* generated manifests set it to null */
            json_object_set_new(kept, child.key, filter(filtering, &below, child_place, child.value));
    }
    /* An object in a template may matter just by being there, as a hostPath does. */
    if (json_object_size(kept) || value_length(object) == 0 || (place != OUTSIDE_TEMPLATE && field->fields))
        return kept;
    json_decref(kept);
    return NULL;
}

/* Return the part of `value` that podsim keeps, or NULL if there is none. */
static json_t *filter(struct filtering *filtering, const struct field *field, uint64_t place,
                      struct value value)
{
    enum value_type type = value_type(value);
    if (field->type == FIELD_END) {
        drop(filtering, place, value);
        return NULL;
    }
    if (type == VALUE_ABSENT)
        return json_null();
    if (!value_is_container(value) && is_scalar(field))
        return field_filter_copy_whole(value);
    if (!value_is_container(value) || (type == VALUE_LIST) != is_list(field))
        return NULL;
    return (type == VALUE_LIST ? filter_list : filter_object)(filtering, field, place, value);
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

static json_t *digest_json(uint64_t digest)
{
    return json_integer((json_int_t)digest);
}

/* Return one JSON Patch operation in its stored form, or NULL if the operation is not kept. */
static json_t *filter_operation(struct filtering *filtering, struct value operation)
{
    const char *name = text_at(operation, "op");
    const char *pointer = text_at(operation, "path");
    if (!is_one_of(name, "add replace remove move copy"))
        return NULL;
    json_t *path = json_array();
    json_t *from = json_array();
    struct value value = value_at(operation, "value");
    struct field field = follow(filtering->kind, pointer, path);
    bool in_template = kind_is_workload(filtering->kind) && starts_with(pointer, "/spec/template");
    uint64_t place = in_template ? hash_text(pointer) : OUTSIDE_TEMPLATE;
    if (!is_one_of(name, "add replace"))
        drop(filtering, place, operation);
    json_t *part = filter(filtering, &field, place, value);
    bool kept = part && json_array_size(path) &&
                follow(filtering->kind, text_at(operation, "from"), from).type != FIELD_END;
    json_t *result =
        kept ? json_pack("{sssOsOsO}", "op", name, "path", path, "from", from, "value", part) : NULL;
    if (field.fields == template_field.fields && value_exists(value))
        json_object_set_new(result, "template", digest_json(value_digest(value, "pod-template-hash")));
    json_decref(part);
    json_decref(path);
    json_decref(from);
    return result;
}

static bool has_directives(struct value value)
{
    EACH_CHILD (child, value)
        if (*child.key == '$' || has_directives(child.value))
            return true;
    return false;
}

bool patch_is_server_side_apply(const struct patch_request *request)
{
    struct value body = request->body;
    if (!*text_at(body, "apiVersion") || !*text_at(body, "kind") ||
        is_one_of(request->field_manager, "kubectl-patch kubectl-edit kubectl-client-side-apply"))
        return false;
    /* Some clients read an object, change it, and send all of it as a strategic merge patch. */
    bool was_read = !*request->field_manager && value_exists(value_at(body, "metadata.resourceVersion"));
    return !was_read && !has_directives(body);
}

static bool is_custom_resource(enum kind kind)
{
    const char *domain = strchr(kind_types[kind]->group, '.');
    return domain && !same(domain, ".k8s.io");
}

/* Whether a patch without directives shows that it came from comparing two versions of the object. */
static bool is_difference(enum kind kind, struct value patch)
{
    struct value spec = value_at(patch, kind == KIND_POD ? "spec" : "spec.template.spec");
    /* Gates can only be removed from a pod, so a list of them names those that remain. */
    if (kind == KIND_POD && value_exists(value_at(spec, "schedulingGates")))
        return true;
    EACH_CHILD (list, spec)
        EACH_CHILD (container, list.value) /* no person writes this default out */
            if (value_exists(value_at(container.value, "terminationMessagePath")))
                return !value_exists(value_at(patch, "kind"));
    return value_exists(value_at(patch, "metadata.resourceVersion")) &&
           !value_exists(value_at(patch, "kind"));
}

static enum patch_type type_of(enum kind kind, const struct patch_request *request)
{
    if (patch_is_server_side_apply(request))
        return PATCH_APPLY;
    bool replaces_lists = is_custom_resource(kind) || is_difference(kind, request->body);
    return replaces_lists && !has_directives(request->body) ? PATCH_MERGE : PATCH_STRATEGIC;
}

static json_t *form_of_apply(const struct write *write, const struct patch_request *request, uint64_t dropped)
{
    /* The API server names a manager after its program, unless the request names one. */
    uint64_t manager = *request->field_manager ? hash_text(request->field_manager)
                                               : hash_bytes(request->agent, strcspn(request->agent, "/"));
    json_t *form = json_pack("{sssoso}", "type", "apply", "manager",
                             digest_json(hash_mix(manager, hash_text(request->subresource))), "dropped",
                             digest_json(dropped));
    struct value template = value_at(request->body, "spec.template");
    if (kind_is_workload(write->kind) && value_exists(template) && !(write->flags & WRITE_WHOLE)) {
        json_object_set_new(form, "template", digest_json(value_digest(template, "pod-template-hash")));
        json_object_set_new(form, "defaulted", digest_json(defaulted_revision(template)));
    }
    return form;
}

static json_t *filter_merge(struct filtering *filtering, const struct write *write,
                            const struct patch_request *request)
{
    filtering->type = type_of(filtering->kind, request);
    json_t *kept = filter(filtering, &(struct field)OBJECT("", kind_types[filtering->kind]->fields),
                          OUTSIDE_TEMPLATE, request->body);
    kept = kept ? kept : json_object();
    /* The API server changes an object's status only through the subresource, and its spec never there. */
    bool is_status = same(request->subresource, "status");
    json_object_del(kept, is_status ? "spec" : "status");
    filtering->dropped = is_status ? 0 : filtering->dropped;
    if (filtering->type == PATCH_APPLY)
        json_object_set_new(kept, PATCH_FORM, form_of_apply(write, request, filtering->dropped));
    else if (filtering->type == PATCH_MERGE && json_object_size(kept))
        json_object_set_new(kept, PATCH_FORM, json_pack("{ss}", "type", "merge"));
    return kept;
}

void patch_keep(struct decoder *decoder, struct write *write, const struct patch_request *request)
{
    struct filtering filtering = { .kind = write->kind };
    bool is_json_patch = value_type(request->body) == VALUE_LIST;
    json_t *kept = is_json_patch ? json_array() : filter_merge(&filtering, write, request);
    if (is_json_patch)
        EACH_CHILD (operation, request->body)
            json_array_append_new(kept, filter_operation(&filtering, operation.value));
    if (!(write->flags & WRITE_WHOLE))
        write->revision = filtering.dropped;
    if (json_array_size(kept) + json_object_size(kept) || filtering.dropped)
        write->patch = decode_intern(decoder, kept);
    else
        json_decref(kept);
}
