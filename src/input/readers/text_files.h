/* text_files.h - reads JSON and YAML files of audit events, watch events and objects
 *
 * Logs often contain stray text, which is counted and skipped.  Manifests and snapshots are read strictly,
 * because stray text in them is a mistake. */
#ifndef INPUT_READERS_TEXT_FILES_H
#define INPUT_READERS_TEXT_FILES_H

#include "format/stream.h"
#include "input/objects/reader.h"

/* Each returns 0, or -1 with the decoder's error set.  The error starts with "NAME:LINE". */
int read_json_file(struct reader *reader, const char *name, struct stream *stream);
int read_yaml_file(struct reader *reader, const char *name, struct stream *stream);

/* Warn if an export has pages, and no file holds the last.  Call this after the last file is read. */
void warn_of_missing_pages(struct reader *reader);

#endif
