/* value.h - parsed JSON, read through simdjson
 *
 * YAML is converted first, so every decoder is written once, against this.  Asking a value for something that
 * it lacks gives an absent value, never a failure, so paths can be followed without checks. */
#ifndef FORMAT_VALUE_H
#define FORMAT_VALUE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Bytes that must be readable, whatever they hold, after the text given to a parser. */
enum { PARSER_PADDING = 64 };

/* Valid until its parser parses again.  A zeroed value is absent. */
struct value {
    const void *document;
    size_t index;
};

enum value_type {
    VALUE_ABSENT /* null too */,
    VALUE_FLAG,
    VALUE_INTEGER,
    VALUE_REAL,
    VALUE_TEXT,
    VALUE_LIST,
    VALUE_OBJECT
};

struct parser *parser_create(void);
void parser_destroy(struct parser *parser); /* accepts NULL */

/* Parse one document.  Return NULL, or what is wrong with it.  The first needs padding; the second copies. */
const char *parser_parse_padded(struct parser *parser, const char *text, size_t size, struct value *root);
const char *parser_parse(struct parser *parser, const char *text, struct value *root);

enum value_type value_type(struct value value);

/* One key, taken literally.  The two after it are inline so that a literal is measured when it is compiled.
 */
struct value value_member(struct value from, const char *key, size_t size);

static inline struct value value_get(struct value object, const char *key)
{
    return value_member(object, key, strlen(key));
}

/* Follow keys separated by full stops, as in "spec.template.metadata". */
static inline struct value value_at(struct value value, const char *path)
{
    for (const char *stop = strchr(path, '.'); stop; path = stop + 1, stop = strchr(path, '.'))
        value = value_member(value, path, (size_t)(stop - path));
    return value_get(value, path);
}

/* These give `fallback`, false or "" for a value of another type.  30.0 and "30" are integers, as
 * exports through protobuf write them. */
int64_t value_integer(struct value value, int64_t fallback);
double value_real(struct value value);
bool value_flag(struct value value);
const char *value_text(struct value value);
size_t value_length(struct value value); /* of a list or an object */

/* A hash of a value as it is written, in which the order of keys counts.  Far quicker than a walk. */
uint64_t value_fingerprint(struct value value);

static inline bool value_exists(struct value value)
{
    return value_type(value) != VALUE_ABSENT;
}

static inline bool value_is_container(struct value value)
{
    enum value_type type = value_type(value);
    return type == VALUE_LIST || type == VALUE_OBJECT;
}

static inline const char *text_at(struct value value, const char *path)
{
    return value_text(value_at(value, path));
}

struct child {
    const char *key; /* "" in a list */
    struct value value;
    struct value next, end;
    bool keyed;
};

struct child value_children(struct value container);
bool child_advance(struct child *child);

/* Loop over a list's items or an object's members. */
#define EACH_CHILD(name, container)                                                                          \
    for (struct child name = value_children(container); child_advance(&(name));)

#ifdef __cplusplus
}
#endif

#endif
