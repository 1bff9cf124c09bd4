/* piped_files.h - lets a command read an option's file more than once, even if it is a pipe */
#ifndef CLI_PIPED_FILES_H
#define CLI_PIPED_FILES_H

#include "cli/command.h"

/* `flag` takes paths, which commas may join.  Behind each that names a pipe's descriptor, as the shell's
 * <(COMMAND) does, put a temporary file with the pipe's content.  Return 0, or -1 with the invocation's error
 * set, which any other pipe gets. */
int keep_piped_files(struct invocation *call, const char *flag);

#endif
