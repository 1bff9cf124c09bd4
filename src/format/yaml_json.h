/* yaml_json.h - YAML documents as JSON texts */
#ifndef FORMAT_YAML_JSON_H
#define FORMAT_YAML_JSON_H

#include "format/stream.h"

/* Return 0, or -1 with err set. */
typedef int yaml_visitor(void *context, const char *json, const char *implied_kind, size_t line,
                         struct error *err);

/* Visit each document, or for a List each item with the kind that the list implies.  Anchors and merge keys
 * are expanded.  Plain scalars become null, true, false or integers where they are written so, and stay text
 * otherwise, so that no quantity or version number is rounded.
 * Return 0, or the line of the failure with err set: that of the error's culprit, if the document has it. */
size_t yaml_each_as_json(struct stream *stream, yaml_visitor *visit, void *context, struct error *err);

#endif
