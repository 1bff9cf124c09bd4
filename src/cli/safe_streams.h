/* safe_streams.h - keep names from the input from sending commands to a terminal or a CI log */
#ifndef CLI_SAFE_STREAMS_H
#define CLI_SAFE_STREAMS_H

#include <stdbool.h>
#include <stdio.h>

struct standard_streams {
    FILE *out, *err;
};

/* Replace stdout and stderr by streams that write each control character, other than a newline or a tab, as
 * \uXXXX.  Inside a JSON string that means the same character.  A byte that is not UTF-8 becomes "?".
 * With `colour`, the sequences that only choose the colour of text pass through stdout.
 *
 * Call it once, before anything is printed.  The new streams have no fileno. */
struct standard_streams safe_streams_install(bool colour);

/* Flush and free the safe streams, and put back those that safe_streams_install returned. */
void safe_streams_remove(struct standard_streams original);

#endif
