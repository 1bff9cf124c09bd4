/* whole_file.h - a file that appears whole or not at all
 *
 * It is written without a name, so a kill or a full disk leaves nothing behind and an earlier file as it was.
 */
#ifndef BASE_WHOLE_FILE_H
#define BASE_WHOLE_FILE_H

#include <stdio.h>

#include "base/error.h"

/* Something to write to.  A device or a pipe is opened as it is.  fclose abandons the file.
 * NULL on failure, with err set and naming the path. */
FILE *whole_file_open(const char *path, struct error *err);

/* Close the file and give it its path.  Return 0, or -1 with err set. */
int whole_file_close(FILE *file, const char *path, struct error *err);

/* Both steps, for what another file holds from its start. */
int whole_file_copy(FILE *content, const char *path, struct error *err);

/* Say from errno why the path cannot be written.  Return -1. */
int whole_file_refuse(const char *path, struct error *err);

#endif
