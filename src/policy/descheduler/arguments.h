/* arguments.h - decoding of the arguments that many descheduler plugins share
 *
 * The values given to these functions have been checked against a schema.  The results live in the catalog's
 * arena.  Errors are reported through the decoder. */
#ifndef POLICY_DESCHEDULER_ARGUMENTS_H
#define POLICY_DESCHEDULER_ARGUMENTS_H

#include "base/text.h"
#include "decode/decode.h"

struct args_reading {
    struct decoder *decoder;
    struct notes *notes;
    const char *name; /* of the plugin or document, for messages */
};

#define ARGS_NEW(reading, type) ARENA_NEW(&(reading)->decoder->catalog->arena, type, 1)

/* The last entry in the schema of a plugin's arguments. */
#define ARGS_END DROP("apiVersion kind")

/* Warn about one field of the arguments.  `text` continues the words "descheduler settings". */
void args_warn(const struct args_reading *reading, const char *field, const char *text);

typedef SPAN(sym) symbol_list;

symbol_list args_symbols(const struct args_reading *reading, struct value list);
bool symbol_list_has(symbol_list list, sym symbol);
bool symbol_list_has_text(const struct catalog *catalog, symbol_list list, const char *text);

/* A pair of include and exclude lists.  An empty `include` allows everything that is not excluded. */
struct choice_lists {
    symbol_list include, exclude;
};

extern const struct field choice_list_fields[];

struct choice_lists args_choice_lists(const struct args_reading *reading, struct value from, const char *path,
                                      bool allows_both);
bool choice_lists_allow(const struct choice_lists *lists, sym symbol);

/* An absent selector matches everything. */
struct selector args_selector(const struct args_reading *reading, struct value from, const char *path);

/* The pods that a plugin's `namespaces` and `labelSelector` select. */
struct scope {
    struct choice_lists namespaces;
    struct selector labels;
};

#define SCOPE_FIELDS OBJECT("namespaces", choice_list_fields), OBJECT("labelSelector", selector_fields)

struct scope args_scope(const struct args_reading *reading, struct value args);
bool scope_has(const struct scope *scope, const struct shape *shape);

bool args_flag(struct value from, const char *path, bool fallback);
usec args_duration(const struct args_reading *reading, struct value from, const char *path, usec fallback);

enum { UNLIMITED = -1 };

/* Read a count of 0 or more.  Return UNLIMITED if the field is absent. */
int32_t args_limit(const struct args_reading *reading, struct value from, const char *path);

/* Read a list of words.  Bit N of the result is set if the list has word N of the space-separated
 * `choices`. */
uint64_t args_choices(const struct args_reading *reading, struct value from, const char *path,
                      const char *choices);

#endif
