/* value.h - parsed JSON, read through simdjson
 *
 * YAML is converted to JSON first, so every decoder is written only once, against this interface.  Asking a
 * value for a member that it lacks gives an absent value, never a failure, so paths can be followed without
 * checks. */
#ifndef FORMAT_VALUE_H
#define FORMAT_VALUE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The number of bytes that must be readable after the text given to parser_parse_padded.  Their content does
 * not matter. */
enum { PARSER_PADDING = 64 };

/* A value is valid until its parser parses another document.  A zeroed value is absent. */
struct value {
    const void *document;
    size_t index;
};

enum value_type {
    VALUE_ABSENT, /* also JSON's null */
    VALUE_FLAG,
    VALUE_INTEGER,
    VALUE_REAL,
    VALUE_TEXT,
    VALUE_LIST,
    VALUE_OBJECT
};

struct parser *parser_create(void);
void parser_destroy(struct parser *parser); /* accepts NULL */

/* Parse one document.  Return NULL on success, or else a description of the error. parser_parse_padded needs
 * PARSER_PADDING bytes after the text; parser_parse copies the text instead.  An integer beyond 64 bits
 * is read as a real number, and a number beyond a double as 1e308. */
const char *parser_parse_padded(struct parser *parser, const char *text, size_t size, struct value *root);
const char *parser_parse(struct parser *parser, const char *text, struct value *root);

enum value_type value_type(struct value value);

/* Look up one key, which may contain full stops. value_get and value_at are inline, so that the length of a
 * literal key is computed at compile time. */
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

/* For a value of another type, these return `fallback`, 0, false or "".  30.0 and "30" count as integers,
 * because exports through protobuf write integers in those ways. */
int64_t value_integer(struct value value, int64_t fallback);
double value_real(struct value value);
bool value_flag(struct value value);
const char *value_text(struct value value);
size_t value_length(struct value value); /* of a list or an object */

/* Hash a value as it is written, so the order of keys matters.  This is much faster than value_digest. */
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
