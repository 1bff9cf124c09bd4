/* arguments.h - a plugin's `arguments`, read as Volcano reads them
 *
 * Volcano passes over a value of the wrong YAML type, such as a quoted number, and a key that it does not
 * know. So do these, with a warning. */
#ifndef POLICY_VOLCANO_ARGUMENTS_H
#define POLICY_VOLCANO_ARGUMENTS_H

#include "decode/decode.h"

struct arguments {
    struct decoder *decoder;
    struct notes *notes;
    const char *plugin;
    struct value map;
    index_vec asked; /* the keys that the plugin knows, as symbols */
};

double argument_number(struct arguments *arguments, const char *key, double fallback);
bool argument_flag(struct arguments *arguments, const char *key, bool fallback);
const char *argument_text(struct arguments *arguments, const char *key); /* empty if it is absent */

/* A whole number, which may be negative. */
int32_t argument_integer(struct arguments *arguments, const char *key, int32_t fallback);

/* The weight of a node score.  One that is negative or huge is the decoder's failure. */
int32_t argument_weight(struct arguments *arguments, const char *key, int32_t fallback);

/* Warn of the keys that nobody asked for, and release the arguments. */
void arguments_finish(struct arguments *arguments);

#endif
