/* yaml_writer.h - write a JSON tree as YAML */
#ifndef FORMAT_YAML_WRITER_H
#define FORMAT_YAML_WRITER_H

#include <jansson.h>

#include "base/text.h"

/* Append one document in block style, without "---".  Members keep their order.  A text that YAML 1.1 could
 * take for anything else is quoted. */
void yaml_write(struct text *out, const json_t *tree);

#endif
