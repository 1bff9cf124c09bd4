/* embedded.h - text files of the source tree, compiled in so that they are found from any folder */
#ifndef BASE_EMBEDDED_H
#define BASE_EMBEDDED_H

#include <stdbool.h>

struct embedded_file {
    const char *path; /* from the top of the tree, such as "policies/default.yaml" */
    const char *text;
};

/* In order of path; a NULL path ends the list. */
extern const struct embedded_file embedded_files[];

/* NULL if there is no such file. */
const char *embedded_text(const char *path);

/* A walk over the files whose paths have a prefix and a suffix.  Set those two, and zero the rest. */
struct embedded_walk {
    const char *prefix, *suffix;
    const struct embedded_file *file;
    char name[128]; /* what lies between them */
};

/* Move to the next such file; false after the last. */
bool embedded_next(struct embedded_walk *walk);

#endif
