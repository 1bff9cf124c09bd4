/* arguments.h - pieces that the arguments of many descheduler plugins share
 *
 * Values have been through a schema.  What is read lives in the catalog's arena.  Failure is the decoder's.
 */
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

/* Ends the fields of a plugin's arguments. */
#define ARGS_END DROP("apiVersion kind")

/* A warning that reads on from "descheduler settings". */
void args_warn(const struct args_reading *reading, const char *field, const char *text);

typedef SPAN(sym) symbol_list;

symbol_list args_symbols(const struct args_reading *reading, struct value list);
bool symbol_list_has(symbol_list list, sym symbol);
bool symbol_list_has_text(const struct catalog *catalog, symbol_list list, const char *text);

/* An empty `include` imposes nothing. */
struct choice_lists {
    symbol_list include, exclude;
};

extern const struct field choice_list_fields[];

struct choice_lists args_choice_lists(const struct args_reading *reading, struct value from, const char *path,
                                      bool allows_both);
bool choice_lists_allow(const struct choice_lists *lists, sym symbol);

/* An absent selector matches everything. */
struct selector args_selector(const struct args_reading *reading, struct value from, const char *path);

/* The pods that a plugin's `namespaces` and `labelSelector` let it see. */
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

/* A count from 0, or UNLIMITED where none is given. */
int32_t args_limit(const struct args_reading *reading, struct value from, const char *path);

/* The positions among `choices` of a list's items, as bits. */
uint64_t args_choices(const struct args_reading *reading, struct value from, const char *path,
                      const char *choices);

#endif
