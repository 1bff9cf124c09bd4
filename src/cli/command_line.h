/* command_line.h - the command that reproduces a run, as a shell would read it */
#ifndef CLI_COMMAND_LINE_H
#define CLI_COMMAND_LINE_H

#include "cli/command.h"

/* Flags that cannot change a run's rows, such as -o and -j, are left out, so that equal runs store equal
 * commands.  The caller frees it. */
char *command_line(const struct invocation *call);

#endif
