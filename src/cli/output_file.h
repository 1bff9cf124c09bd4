/* output_file.h - a text file that a command writes */
#ifndef CLI_OUTPUT_FILE_H
#define CLI_OUTPUT_FILE_H

#include <stdio.h>

#include "cli/command.h"

/* "-" is standard output.  A file that exists is replaced only if it is empty or starts with `signature`, as
 * an earlier output of the same command does.  NULL on failure, with the invocation's error set. */
FILE *output_open(struct invocation *call, const char *path, const char *signature);

/* The file appears under its name only when it is closed.  Return 0, or -1 with the invocation's
 * error set. */
int output_close(struct invocation *call, const char *path, FILE *file);

#endif
