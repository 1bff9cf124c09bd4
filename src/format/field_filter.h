/* field_filter.h - keep the listed fields of a JSON value, check their types, and drop the rest
 *
 * What is kept is a list of allowed fields, so a secret in a field that nobody thought of stays out.  The
 * copy is canonical: keys sorted, nulls dropped, and each scalar in its declared type however it was quoted.
 */
#ifndef FORMAT_FIELD_FILTER_H
#define FORMAT_FIELD_FILTER_H

#include <jansson.h>

#include "base/duration.h"
#include "base/notes.h"
#include "format/value.h"

enum field_type {
    FIELD_TEXT,
    FIELD_INTEGER,
    FIELD_FLAG,
    FIELD_TEXTS,        /* a list of scalars */
    FIELD_MAP,          /* any keys, with scalar values */
    FIELD_OBJECT,       /* of `fields` */
    FIELD_OBJECTS,      /* a list of such objects */
    FIELD_SOME_OBJECTS, /* the same, less those that have only a name left */
    FIELD_ANY,          /* kept as it is, less environments, commands, annotations and managed fields */
    FIELD_END, /* ends a table; its name lists the fields that are known and dropped, or is "*" for all */
};

struct field {
    const char *name;
    enum field_type type;
    const struct field *fields;
};

/* For writing tables of fields. */
/* clang-format off */
#define TEXT(name)            { name, FIELD_TEXT, NULL }
#define INTEGER(name)         { name, FIELD_INTEGER, NULL }
#define FLAG(name)            { name, FIELD_FLAG, NULL }
#define TEXTS(name)           { name, FIELD_TEXTS, NULL }
#define MAP(name)             { name, FIELD_MAP, NULL }
#define ANY(name)             { name, FIELD_ANY, NULL }
#define OBJECT(name, fields)  { name, FIELD_OBJECT, fields }
#define OBJECTS(name, fields) { name, FIELD_OBJECTS, fields }
#define DROP(names)           { names, FIELD_END, NULL }
#define FIELDS(...)           (const struct field[]){ __VA_ARGS__ }
/* clang-format on */

#define UNKNOWN_FIELD_NOTE(place) "objects have the field " place ", which podsim does not know and ignores"

/* Check `value` against `field` and hash what would be kept.  A field that is neither kept nor known is
 * counted in `unknown`, or is an error if that is NULL.  Return 0, or -1 with err set. */
int field_filter_check(struct value value, const struct field *field, uint64_t *digest, struct notes *unknown,
                       struct error *err);

/* What is kept of a value that has passed the check.  The caller owns it. */
json_t *field_filter_copy(struct value value, const struct field *field);

/* All of a value but its nulls, for one that is to be rewritten and then checked.  The caller owns it. */
json_t *field_filter_copy_whole(struct value value);

/* An object's member, which is made if it is absent.  The reference is borrowed. */
json_t *member_made(json_t *object, const char *key, json_t *(*make)(void));

/* Compact text with sorted keys, which the caller frees.  Takes the reference to `tree`. */
char *canonical_json(json_t *tree);

/* A hash of all of a value that ignores the order of keys, nulls, and members named `except`. */
uint64_t value_digest(struct value value, const char *except);

/* Any scalar as text; `room` may hold the result. */
const char *value_scalar(struct value value, struct brief *room);

#endif
