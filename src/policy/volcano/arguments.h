/* arguments.h - read a plugin's `arguments` as Volcano reads them
 *
 * Volcano ignores unknown keys, and values of the wrong YAML type such as a quoted number.  These functions
 * ignore them too, and add a warning.  An absent or ignored value gives `fallback`. */
#ifndef POLICY_VOLCANO_ARGUMENTS_H
#define POLICY_VOLCANO_ARGUMENTS_H

#include "decode/decode.h"

struct arguments {
    struct decoder *decoder;
    struct notes *notes;
    const char *plugin;
    struct value map;
    index_vec asked; /* the keys that the plugin has asked for, as symbols */
};

double argument_number(struct arguments *arguments, const char *key, double fallback);
bool argument_flag(struct arguments *arguments, const char *key, bool fallback);
const char *argument_text(struct arguments *arguments, const char *key); /* "" if the key is absent */

/* A whole number, which may be negative. */
int32_t argument_integer(struct arguments *arguments, const char *key, int32_t fallback);

/* The weight of a node score.  A negative or huge weight is an error, reported through the decoder. */
int32_t argument_weight(struct arguments *arguments, const char *key, int32_t fallback);

struct resource_weight {
    uint32_t resource;
    int32_t value;
};
typedef SPAN(struct resource_weight) resource_weights;

/* Read PREFIX.cpu, PREFIX.memory, and PREFIX.resources.NAME for each name in the list PREFIX.resources.  The
 * result lives in the catalog's arena. */
resource_weights argument_resource_weights(struct arguments *arguments, const char *prefix);

/* Warn about each key that the plugin never asked for, and release `arguments`. */
void arguments_finish(struct arguments *arguments);

#endif
