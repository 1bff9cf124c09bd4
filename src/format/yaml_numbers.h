/* yaml_numbers.h - which unquoted scalars are whole numbers, by the rules of YAML 1.1 that kubectl follows */
#ifndef FORMAT_YAML_NUMBERS_H
#define FORMAT_YAML_NUMBERS_H

#include "base/mem.h"

/* Whether kubectl would send the scalar as a whole number: 010 is 8, and 0x10, 0b11, 1_000, 2.0 and 1e3
 * count. */
bool yaml_whole_number(const char *text, int64_t *number);

/* Whether the API wants text under `key`, in the map that is under `outer_key`.  kubectl refuses a number
 * there. podsim keeps it as it is written, so that a name such as 007 or a label such as 1.0 stays what was
 * meant. */
bool yaml_key_wants_text(const char *outer_key, const char *key);

#endif
