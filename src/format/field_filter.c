#include "format/field_filter.h"

#include <inttypes.h>

#include "base/hash.h"
#include "base/text.h"

#define PRIVATE_FIELDS                                                                                       \
    "env envFrom command args annotations managedFields data stringData lifecycle livenessProbe "            \
    "readinessProbe startupProbe"

/* The keys that lead to a value, for error messages. */
struct path {
    const struct path *parent;
    const char *name;
};

struct check {
    struct notes *unknown;
    struct error *err;
};

const char *value_scalar(struct value value, struct brief *room)
{
    const char *text = value_text(value);
    switch (*text ? VALUE_TEXT : value_type(value)) {
    case VALUE_FLAG:
        return value_flag(value) ? "true" : "false";
    case VALUE_INTEGER:
        snprintf(room->text, sizeof room->text, "%" PRId64, value_integer(value, 0));
        return room->text;
    case VALUE_REAL:
        snprintf(room->text, sizeof room->text, "%.15g", value_real(value));
        return room->text;
    default:
        return text;
    }
}

uint64_t value_digest(struct value value, const char *except)
{
    enum value_type type = value_type(value);
    struct brief room;
    if (type != VALUE_LIST && type != VALUE_OBJECT)
        return hash_text(value_scalar(value, &room));
    uint64_t digest = type;
    EACH_CHILD (child, value) {
        if (type == VALUE_LIST)
            digest = hash_mix(digest, value_digest(child.value, except));
        else if (value_exists(child.value) && !(except && same(child.key, except)))
            digest += hash_mix(hash_text(child.key), value_digest(child.value, except));
    }
    return digest;
}

const struct field *field_named(const struct field *fields, const char *name)
{
    if (*fields->name == '*')
        return fields;
    while (fields->type != FIELD_END && (fields->name[0] != name[0] || !same(fields->name, name)))
        fields++;
    return fields;
}

static void write_path(struct text *out, const struct path *path)
{
    if (path->parent)
        write_path(out, path->parent);
    text_format(out, "%s%s", out->len ? "." : "", path->name);
}

static int wrong_type(const struct check *check, const struct path *path, struct value value,
                      const char *wanted)
{
    struct text place = { 0 };
    struct brief room;
    const char *found = value_scalar(value, &room);
    write_path(&place, path);
    if (*found)
        error_format(check->err, "%s is \"%.80s\"; write it as %s", text_string(&place), found, wanted);
    else
        error_format(check->err, "%s has the wrong form; write it as %s", text_string(&place), wanted);
    text_release(&place);
    return error_blame(check->err, path->name);
}

static int unknown_field(const struct check *check, const struct path *path, const struct field *fields)
{
    struct text place = { 0 };
    write_path(&place, path);
    if (check->unknown) {
        notes_count(check->unknown, NOTE_UNKNOWN_FIELD, "", UNKNOWN_FIELD_NOTE("%s"), text_string(&place));
    } else {
        struct text known = { 0 };
        for (; fields->type != FIELD_END; fields++)
            text_format(&known, "%s%s", known.len ? ", " : "", fields->name);
        error_format(check->err,
                     "unknown field %s; check its spelling and indentation (the fields there include %s)",
                     text_string(&place), text_string(&known));
        error_blame(check->err, path->name);
        text_release(&known);
    }
    text_release(&place);
    return check->unknown ? 0 : -1;
}

/* Return 1 for a spelling of true, 0 for a spelling of false, and -1 for any other text. */
static int flag_of(const char *text)
{
    if (is_one_of(text, "true True TRUE y Y yes Yes YES on On ON"))
        return 1;
    return is_one_of(text, "false False FALSE n N no No NO off Off OFF") ? 0 : -1;
}

static int check_scalar(const struct check *check, const struct path *path, struct value value,
                        enum field_type type, uint64_t *digest)
{
    struct brief room;
    const char *text = value_scalar(value, &room);
    int64_t number;
    if (type == FIELD_INTEGER && !parse_integer(text, &number))
        return wrong_type(check, path, value, "a whole number");
    if (type == FIELD_FLAG && flag_of(text) < 0)
        return wrong_type(check, path, value, "true or false");
    if (value_is_container(value) && type != FIELD_LOOSE_TEXT)
        return wrong_type(check, path, value, "a single value");
    *digest = hash_text(text);
    return 0;
}

static bool has_only_a_name(struct value object, const struct field *fields)
{
    EACH_CHILD (child, object)
        if (!same(child.key, "name") && field_named(fields, child.key)->type != FIELD_END)
            return false;
    return true;
}

static struct field item_of(const struct field *list)
{
    return (struct field){ list->name, list->fields ? FIELD_OBJECT : FIELD_TEXT, list->fields };
}

static int check_value(const struct check *check, const struct path *path, struct value value,
                       const struct field *field, uint64_t *digest);

static int check_list(const struct check *check, const struct path *path, struct value list,
                      const struct field *field, uint64_t *digest)
{
    if (value_type(list) != VALUE_LIST)
        return wrong_type(check, path, list, "a list, with - before each item");
    struct field item_field = item_of(field);
    *digest = VALUE_LIST;
    EACH_CHILD (item, list) {
        uint64_t item_digest = 0;
        if (check_value(check, path, item.value, &item_field, &item_digest))
            return -1;
        if (field->type != FIELD_SOME_OBJECTS || !has_only_a_name(item.value, field->fields))
            *digest = hash_mix(*digest, item_digest);
    }
    return 0;
}

static int check_object(const struct check *check, const struct path *path, struct value object,
                        const struct field *field, uint64_t *digest)
{
    static const struct field scalar = { "", FIELD_TEXT, NULL };
    if (value_exists(object) && value_type(object) != VALUE_OBJECT)
        return wrong_type(check, path, object, "keys and values");
    *digest = VALUE_OBJECT;
    EACH_CHILD (child, object) {
        const struct field *member = field->fields ? field_named(field->fields, child.key) : &scalar;
        struct path below = { path, child.key };
        uint64_t member_digest = 0;
        if (member->type == FIELD_END) {
            if (*member->name != '*' && !is_one_of(child.key, member->name) &&
                unknown_field(check, &below, field->fields))
                return -1;
        } else if (value_exists(child.value)) {
            if (check_value(check, &below, child.value, member, &member_digest))
                return -1;
            *digest += hash_mix(hash_text(child.key), member_digest);
        }
    }
    return 0;
}

static int check_value(const struct check *check, const struct path *path, struct value value,
                       const struct field *field, uint64_t *digest)
{
    switch (field->type) {
    case FIELD_TEXTS:
    case FIELD_OBJECTS:
    case FIELD_SOME_OBJECTS:
        return check_list(check, path, value, field, digest);
    case FIELD_MAP:
    case FIELD_OBJECT:
        return check_object(check, path, value, field, digest);
    case FIELD_ANY:
        *digest = value_digest(value, NULL);
        return 0;
    default:
        return check_scalar(check, path, value, field->type, digest);
    }
}

int field_filter_check(struct value value, const struct field *field, uint64_t *digest, struct notes *unknown,
                       struct error *err)
{
    return check_value(&(struct check){ unknown, err }, &(struct path){ NULL, field->name }, value, field,
                       digest);
}

static json_t *copy_any(struct value value, const char *dropped)
{
    enum value_type type = value_type(value);
    struct brief room;
    if (type == VALUE_FLAG)
        return json_boolean(value_flag(value));
    if (type == VALUE_INTEGER)
        return json_integer(value_integer(value, 0));
    if (!value_is_container(value))
        return json_string_nocheck(value_scalar(value, &room));
    json_t *copy = type == VALUE_LIST ? json_array() : json_object();
    EACH_CHILD (child, value) {
        if (type == VALUE_LIST)
            json_array_append_new(copy, copy_any(child.value, dropped));
        else if (value_exists(child.value) && !is_one_of(child.key, dropped))
            json_object_set_new_nocheck(copy, child.key, copy_any(child.value, dropped));
    }
    return copy;
}

json_t *field_filter_copy_whole(struct value value)
{
    return copy_any(value, "");
}

static json_t *copy_list(struct value list, const struct field *field)
{
    struct field item_field = item_of(field);
    json_t *copy = json_array();
    EACH_CHILD (item, list)
        if (field->type != FIELD_SOME_OBJECTS || !has_only_a_name(item.value, field->fields))
            json_array_append_new(copy, field_filter_copy(item.value, &item_field));
    return copy;
}

static json_t *copy_object(struct value object, const struct field *field)
{
    static const struct field scalar = { "", FIELD_TEXT, NULL };
    json_t *copy = json_object();
    EACH_CHILD (child, object) {
        const struct field *member = field->fields ? field_named(field->fields, child.key) : &scalar;
        if (member->type != FIELD_END && value_exists(child.value))
            json_object_set_new_nocheck(copy, child.key, field_filter_copy(child.value, member));
    }
    return copy;
}

/* A digest is "#" and 16 hexadecimal digits.  It stays as it is when a kept value is filtered again. */
static json_t *copy_digest(const char *text)
{
    bool is_digest = *text == '#' && strlen(text) == 17 && strspn(text + 1, "0123456789abcdef") == 16;
    return is_digest || !*text ? json_string(text) : json_sprintf("#%016" PRIx64, hash_text(text));
}

json_t *field_filter_copy(struct value value, const struct field *field)
{
    struct brief room;
    int64_t number = 0;
    switch (field->type) {
    case FIELD_TEXT:
    case FIELD_LOOSE_TEXT:
        return json_string_nocheck(value_scalar(value, &room));
    case FIELD_DIGEST:
        return copy_digest(value_scalar(value, &room));
    case FIELD_INTEGER:
        parse_integer(value_scalar(value, &room), &number);
        return json_integer(number);
    case FIELD_FLAG:
        return json_boolean(flag_of(value_scalar(value, &room)) == 1);
    case FIELD_MAP:
    case FIELD_OBJECT:
        return copy_object(value, field);
    case FIELD_ANY:
        return copy_any(value, PRIVATE_FIELDS);
    default:
        return copy_list(value, field);
    }
}

json_t *member_or_create(json_t *object, const char *key, json_t *(*make)(void))
{
    if (!json_object_get(object, key))
        json_object_set_new(object, key, make());
    return json_object_get(object, key);
}

char *canonical_json(json_t *tree)
{
    char *text = json_dumps(tree, JSON_COMPACT | JSON_SORT_KEYS | JSON_ENCODE_ANY);
    json_decref(tree);
    return text ? text : mem_string("null");
}
