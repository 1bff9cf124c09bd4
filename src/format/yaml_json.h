/* yaml_json.h - convert YAML documents to JSON texts */
#ifndef FORMAT_YAML_JSON_H
#define FORMAT_YAML_JSON_H

#include "format/stream.h"

/* Return 0, or -1 with err set. */
typedef int yaml_visitor(void *context, const char *json, const char *implied_kind, size_t line,
                         struct error *err);

/* Visit each document.  For a List, visit each item, with the kind that the list implies.  Anchors and merge
 * keys are expanded.  An unquoted scalar becomes null, true, false or an integer if it is written as one:
 * see yaml_numbers.h.
 * Any other scalar stays text, so that no quantity or version number is rounded.
 *
 * Return 0 on success.  On failure, set err and return the line number, which is that of the error's culprit
 * if the document contains it. */
size_t yaml_each_as_json(struct stream *stream, yaml_visitor *visit, void *context, struct error *err);

#endif
