/* output_file.h - the files that commands write, and which existing files those may replace
 *
 * Without --force, a file is replaced only if it is empty, or if it is an earlier output of the same type
 * that nobody has edited.  An input or a read-only file is never replaced.  The path "-" is standard output.
 *
 * Functions that return an int return 0, or -1 with the invocation's error set. */
#ifndef CLI_OUTPUT_FILE_H
#define CLI_OUTPUT_FILE_H

#include <stdio.h>

#include "cli/command.h"

/* clang-format off */
#define FORCE_FLAG { "force", 0, NULL, "replace the output file, whatever it holds" }
/* clang-format on */

/* Check that `path` may be written.  `loss` says why a file that is there should be kept, as in "this file
 * was edited", or is NULL if there is no such reason. */
int output_check(struct invocation *call, const char *path, const char *loss);

/* output_check for a text whose type is known by the `signature` that it starts with. */
int output_check_text(struct invocation *call, const char *path, const char *signature);

/* output_check_text, and then open the file.  Return NULL on failure. */
FILE *output_open(struct invocation *call, const char *path, const char *signature);

/* The file appears under its name only when it is closed.  A discarded file never does. */
int output_close(struct invocation *call, const char *path, FILE *file);
void output_discard(FILE *file);

/* Write a whole text that starts with `signature`, and add a checksum to its first line, as a comment between
 * `opening` and `closing`.  By that, a later command can tell whether the file has been edited. */
struct sealed_type {
    const char *signature, *opening, *closing;
};
int output_save_sealed(struct invocation *call, const char *path, const struct sealed_type *type,
                       const char *text);

/* Whether the file at `path` starts with `signature` and has no checksum. */
bool output_is_unsealed(const char *path, const char *signature);

#endif
