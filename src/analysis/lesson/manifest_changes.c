#include "analysis/lesson/manifest_changes.h"

#include <fnmatch.h>

#include "format/documents.h"
#include "format/field_filter.h"

/* `kinds` maps a kind to its objects, an object's KIND/NAME to its versions, and each version's paths, such
 * as spec.containers.0.name, to their values. */
struct reading {
    json_t *kinds;
    text_list may_change;
    struct text object, path;
};

/* Whether the pattern matches `text`, or the part of it before some `separator`. */
static bool covers(const char *pattern, size_t size, const char *text, char separator)
{
    struct text whole = { 0 };
    text_append(&whole, pattern, size);
    bool matches = fnmatch(text_string(&whole), text, 0) == 0;
    text_format(&whole, "%c*", separator);
    matches |= fnmatch(text_string(&whole), text, 0) == 0;
    text_release(&whole);
    return matches;
}

/* An empty path stands for the whole object. */
static bool is_free(const struct reading *reading)
{
    EACH (rule, reading->may_change) {
        size_t size = strcspn(*rule, " ");
        const char *field = *rule + size + strspn(*rule + size, " ");
        if (covers(*rule, size, text_string(&reading->object), '/') &&
            (!*field ||
             (reading->path.len && covers(field, strlen(field), text_string(&reading->path), '.'))))
            return true;
    }
    return false;
}

/* A value is kept with its depth, since a key may contain full stops; and in a list, since a key may be
 * repeated. */
static void add_fields(struct reading *reading, struct value value, int depth, json_t *fields)
{
    size_t length = reading->path.len;
    size_t index = 0;
    if (!value_exists(value) || (depth && is_free(reading)))
        return;
    if (!value_is_container(value) || value_length(value) == 0) {
        struct brief room;
        const char *text = value_is_container(value) ? "(empty)" : value_scalar(value, &room);
        json_array_append_new(member_or_create(fields, text_string(&reading->path), json_array),
                              json_pack("[io]", depth, json_string_nocheck(text)));
        return;
    }
    EACH_CHILD (child, value) {
        text_format(&reading->path, "%s%s", depth ? "." : "", child.key);
        if (!child.keyed)
            text_format(&reading->path, "%zu", index++);
        add_fields(reading, child.value, depth + 1, fields);
        reading->path.at[reading->path.len = length] = '\0';
    }
}

static int add_manifest(void *context, struct value document, const char *implied_kind, struct error *err)
{
    struct reading *reading = context;
    const char *kind = *text_at(document, "kind") ? text_at(document, "kind") : implied_kind;
    struct brief room;
    if (!*kind)
        return error_set(err,
                         "this is not a manifest; give it a kind, or submit the exercise's scenario.yaml");
    struct value name = value_at(document, "metadata.name");
    text_reset(&reading->object);
    text_format(&reading->object, "%s/%s", kind, value_exists(name) ? value_scalar(name, &room) : "");
    if (is_free(reading))
        return 0;
    json_t *fields = json_object();
    json_t *objects = member_or_create(reading->kinds, kind, json_object);
    json_array_append_new(member_or_create(objects, text_string(&reading->object), json_array), fields);
    add_fields(reading, document, 0, fields);
    return 0;
}

json_t *fixed_manifests(struct lesson_file scenario, text_list may_change, struct error *err)
{
    struct reading reading = { .kinds = json_object(), .may_change = may_change };
    int status = scenario.text
                     ? documents_read_text(scenario.path, scenario.text, add_manifest, &reading, err)
                     : documents_read_file(scenario.path, add_manifest, &reading, err);
    text_release(&reading.object);
    text_release(&reading.path);
    if (status == 0)
        return reading.kinds;
    json_decref(reading.kinds);
    return NULL;
}

/* The first key of `one` that `other` lacks or, with `by_value`, has another value for; or NULL. */
static const char *first_unmatched(json_t *one, json_t *other, bool by_value)
{
    for (void *at = json_object_iter(one); at; at = json_object_iter_next(one, at)) {
        json_t *match = json_object_get(other, json_object_iter_key(at));
        if (!match || (by_value && !json_equal(match, json_object_iter_value(at))))
            return json_object_iter_key(at);
    }
    return NULL;
}

static void describe_versions(const char *object, json_t *given, json_t *submitted, struct text *out)
{
    if (json_array_size(given) != json_array_size(submitted)) {
        text_format(out, "it %s a manifest of %s",
                    json_array_size(given) < json_array_size(submitted) ? "adds" : "removes", object);
        return;
    }
    for (size_t i = 0; i < json_array_size(given) && !out->len; i++) {
        json_t *before = json_array_get(given, i);
        json_t *after = json_array_get(submitted, i);
        const char *path = first_unmatched(after, before, true);
        path = path ? path : first_unmatched(before, after, false);
        if (path)
            text_format(out, "it changes %s of %s", path, object);
    }
}

static void describe_kind(json_t *given, json_t *submitted, struct text *out)
{
    const char *removed = first_unmatched(given, submitted, false);
    const char *added = first_unmatched(submitted, given, false);
    if (removed || added) {
        text_format(out, "it %s %s", removed ? "removes" : "adds", removed ? removed : added);
        return;
    }
    void *theirs = json_object_iter(submitted);
    for (void *ours = json_object_iter(given); ours && !out->len; ours = json_object_iter_next(given, ours)) {
        const char *object = json_object_iter_key(ours);
        if (same(object, json_object_iter_key(theirs)))
            describe_versions(object, json_object_iter_value(ours), json_object_iter_value(theirs), out);
        else
            text_format(out, "it moves %s before %s", json_object_iter_key(theirs), object);
        theirs = json_object_iter_next(submitted, theirs);
    }
}

void describe_manifest_change(json_t *given, json_t *submitted, struct text *out)
{
    for (void *at = json_object_iter(given); at && !out->len; at = json_object_iter_next(given, at))
        describe_kind(json_object_iter_value(at), json_object_get(submitted, json_object_iter_key(at)), out);
    const char *new_kind = first_unmatched(submitted, given, false);
    if (new_kind && !out->len)
        describe_kind(NULL, json_object_get(submitted, new_kind), out);
}
