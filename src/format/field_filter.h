/* field_filter.h - keep the listed fields of a JSON value, check their types, and drop the rest
 *
 * The filter lists the fields to keep, so a secret in an unforeseen field is never stored.  The copy is
 * canonical: keys are sorted, nulls are dropped, and each scalar has its declared type, however it was
 * quoted. */
#ifndef FORMAT_FIELD_FILTER_H
#define FORMAT_FIELD_FILTER_H

#include <jansson.h>

#include "base/duration.h"
#include "base/notes.h"
#include "format/value.h"

enum field_type {
    FIELD_TEXT,
    FIELD_LOOSE_TEXT, /* like FIELD_TEXT, but a list or an object is accepted, and becomes "" */
    FIELD_DIGEST, /* a text of which only a hash is kept, because it is only compared and may hold a secret */
    FIELD_INTEGER,
    FIELD_FLAG,
    FIELD_TEXTS,        /* a list of scalars */
    FIELD_MAP,          /* any keys, with scalar values */
    FIELD_OBJECT,       /* an object with the members listed in `fields` */
    FIELD_OBJECTS,      /* a list of such objects */
    FIELD_SOME_OBJECTS, /* like FIELD_OBJECTS, but drops each object of which only the name would be kept */
    /* Any value, less members such as env and args.  It is for policies only, and never for a kind: the rest
     * of the value may still hold a secret. */
    FIELD_ANY,
    /* Ends a table.  Its name lists the fields that are known but dropped, or is "*" to drop all others. */
    FIELD_END,
};

struct field {
    const char *name;
    enum field_type type;
    const struct field *fields;
};

/* For writing tables of fields. */
/* clang-format off */
#define TEXT(name)            { name, FIELD_TEXT, NULL }
#define LOOSE_TEXT(name)      { name, FIELD_LOOSE_TEXT, NULL }
#define DIGEST(name)          { name, FIELD_DIGEST, NULL }
#define INTEGER(name)         { name, FIELD_INTEGER, NULL }
#define FLAG(name)            { name, FIELD_FLAG, NULL }
#define TEXTS(name)           { name, FIELD_TEXTS, NULL }
#define MAP(name)             { name, FIELD_MAP, NULL }
#define ANY(name)             { name, FIELD_ANY, NULL }
#define OBJECT(name, fields)  { name, FIELD_OBJECT, fields }
#define OBJECTS(name, fields) { name, FIELD_OBJECTS, fields }
#define DROP(names)           { names, FIELD_END, NULL }
#define FIELDS(...)           (const struct field[]){ __VA_ARGS__ }
/* Any keys, each with an object that has these fields.  An entry named "*" stands for every key. */
#define OBJECT_MAP(name, fields) OBJECT(name, FIELDS(OBJECT("*", fields), DROP("")))
/* clang-format on */

#define UNKNOWN_FIELD_NOTE(place)                                                                            \
    "objects have the field " place                                                                          \
    ", which podsim does not know and ignores; check its spelling and indentation"

/* The entry for `name` in a table, or the table's FIELD_END entry. */
const struct field *field_named(const struct field *fields, const char *name);

/* Check `value` against `field`, and hash what would be kept into *digest.  A field that is neither kept nor
 * listed as dropped is counted in `unknown`, or is an error if `unknown` is NULL.  Return 0, or -1 with err
 * set. */
int field_filter_check(struct value value, const struct field *field, uint64_t *digest, struct notes *unknown,
                       struct error *err);

/* Copy the kept fields of a value that has passed field_filter_check.  The caller owns the copy. */
json_t *field_filter_copy(struct value value, const struct field *field);

/* Copy all of a value except its nulls, so that it can be edited and then checked.  The caller owns the
 * copy. */
json_t *field_filter_copy_whole(struct value value);

/* Return an object's member, first creating it with `make` if it is absent.  The reference is borrowed. */
json_t *member_or_create(json_t *object, const char *key, json_t *(*make)(void));

/* Return compact JSON with sorted keys, which the caller frees.  The reference to `tree` is released. */
char *canonical_json(json_t *tree);

/* Hash a whole value.  The hash ignores the order of keys, null members, and members named `except`. */
uint64_t value_digest(struct value value, const char *except);

/* Return any scalar as text.  The result may point into `room`. */
const char *value_scalar(struct value value, struct brief *room);

#endif
