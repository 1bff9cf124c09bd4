/* yaml_source.h - a stream's bytes for the YAML parser, less what diagnostic tools add that is not YAML
 *
 * `kubectl cluster-info dump` prints containers' logs between its documents, and these are left out.
 * Troubleshoot writes ***HIDDEN*** over values, which YAML would take for an alias, so its first * becomes _.
 */
#ifndef FORMAT_YAML_SOURCE_H
#define FORMAT_YAML_SOURCE_H

#include "format/stream.h"

/* What a redacted value ends with, whether or not it came through here. */
#define REDACTED_ENDING "**HIDDEN***"

/* Take up to `room` bytes.  *size is 0 only at the end.  Return 0, or -1 with err set. */
int yaml_source_read(struct stream *stream, unsigned char *buffer, size_t room, size_t *size,
                     struct error *err);

#endif
