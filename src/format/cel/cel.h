/* cel.h - the part of the Common Expression Language that device selectors use
 *
 * podsim-devices(7) lists what it has.  Whatever lies outside this part is refused by name, or evaluates to
 * an error; it never gives a guessed value. */
#ifndef FORMAT_CEL_CEL_H
#define FORMAT_CEL_CEL_H

#include "base/arena.h"
#include "base/error.h"

enum {
    CEL_MOST_BYTES = 10 << 10, /* of an expression, as in Kubernetes */
    CEL_MOST_DEPTH = 250,      /* of its syntax tree */
    CEL_MOST_COST = 1000000,   /* of one evaluation: a unit for each step, and for each byte or item used */
};

enum cel_type {
    CEL_ERROR,
    CEL_NULL,
    CEL_BOOL,
    CEL_INT,
    CEL_UINT,
    CEL_DOUBLE,
    CEL_STRING,
    CEL_LIST,
    CEL_MAP,
    CEL_OPTIONAL,
    CEL_QUANTITY,
    CEL_SEMVER,
};

struct cel_value {
    enum cel_type type;
    bool has_empty_default; /* MAP: an absent key gives an empty map, and not an error */
    bool is_unsupported;    /* ERROR: a limit of this module; Kubernetes may well find a value */
    uint32_t len;           /* of `items` */
    union {
        int64_t integer;               /* BOOL, INT, and QUANTITY in thousandths */
        uint64_t natural;              /* UINT */
        double real;                   /* DOUBLE */
        const char *text;              /* STRING, SEMVER, and an ERROR's cause */
        const struct cel_value *items; /* LIST; OPTIONAL has 0 or 1; in a MAP each key precedes its value */
    };
};

static inline struct cel_value cel_number(enum cel_type type, int64_t integer)
{
    return (struct cel_value){ .type = type, .integer = integer };
}

static inline struct cel_value cel_text(enum cel_type type, const char *text)
{
    return (struct cel_value){ .type = type, .text = text };
}

static inline struct cel_value cel_unsupported(const char *cause)
{
    return (struct cel_value){ .type = CEL_ERROR, .is_unsupported = true, .text = cause };
}

static inline struct cel_value cel_items(enum cel_type type, const struct cel_value *items, size_t len)
{
    return (struct cel_value){ .type = type, .len = (uint32_t)len, .items = items };
}

/* A SEMVER, or an ERROR if the text is not a semantic version. */
struct cel_value cel_semver(const char *text);

/* Parse an expression that has one variable.  The result lives in the arena.  Return NULL with err set, to a
 * phrase such as "the function split()", if the expression is malformed or lies outside this part of CEL. */
const struct cel_node *cel_compile(const char *expression_text, const char *variable, struct arena *arena,
                                   struct error *err);

/* A type as it is known before evaluation. */
struct cel_declared {
    /* b, i, u, d, s, l, m, o, q and n are the first letters of `enum cel_type`, and v is a SEMVER.  x is an
     * object with fields.  * is a value of any type, such as an attribute, and ? is the result of dyn(). */
    char letter;
    const struct cel_declared *key, *item; /* `item` is also that of a list or an optional */
    const struct cel_field {
        const char *name;
        const struct cel_declared *type;
    } * fields; /* ends with a zeroed entry */
};

/* Whether the API server would find the types in order, and the result true or false.  If not, set err to a
 * phrase, as cel_compile does. */
bool cel_is_condition(const struct cel_node *program, const struct cel_declared *variable, struct error *err);

/* Read a Kubernetes quantity in thousandths, or return false. */
typedef bool cel_quantity_reader(const char *text, int64_t *milli);

/* The result may point into `scratch`, the program and the variable.  An error's text is a constant. */
struct cel_value cel_evaluate(const struct cel_node *program, struct cel_value variable,
                              cel_quantity_reader *read_quantity, struct arena *scratch);

#endif
