/* whole_file.h - write a file so that it appears complete or not at all
 *
 * The file has no name until it is complete.  If podsim is killed or the disk fills up, nothing is left
 * behind, and an earlier file at the same path is unchanged.  A file that is replaced keeps its mode, and a
 * read-only file is never replaced. */
#ifndef BASE_WHOLE_FILE_H
#define BASE_WHOLE_FILE_H

#include <stdio.h>

#include "base/error.h"

/* Refuse an existing file that is read-only.  Return 0, or -1 with err set. */
int whole_file_check_writable(const char *path, struct error *err);

/* Open a file to write to.  A device or a pipe is opened directly.  To discard the file, close it with
 * fclose.  On failure, return NULL with a message in err that names the path. */
FILE *whole_file_open(const char *path, struct error *err);

/* Close the file and make it appear at `path`.  Return 0, or -1 with err set. */
int whole_file_close(FILE *file, const char *path, struct error *err);

/* Write all of `content`, from its start, to `path` in the same way.  Return 0, or -1 with err set. */
int whole_file_copy(FILE *content, const char *path, struct error *err);

/* Set err to say why the path cannot be written, according to errno.  Return -1. */
int whole_file_error(const char *path, struct error *err);

#endif
