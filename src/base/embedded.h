/* embedded.h - text files of the source tree that are compiled into podsim, so that they need no install
 * path */
#ifndef BASE_EMBEDDED_H
#define BASE_EMBEDDED_H

#include <stdbool.h>

struct embedded_file {
    const char *path; /* from the top of the tree, such as "policies/default.yaml" */
    const char *text;
};

/* Sorted by path.  An entry with a NULL path ends the list. */
extern const struct embedded_file embedded_files[];

/* The content of an embedded file, or NULL if no file has this path. */
const char *embedded_text(const char *path);

/* An iterator over the files whose paths have a given prefix and suffix.  Set `prefix` and `suffix`, and zero
 * the other fields. */
struct embedded_walk {
    const char *prefix, *suffix;
    const struct embedded_file *file;
    char name[128]; /* the current file's path, without the prefix and the suffix */
};

/* Move to the next matching file.  Return false if there is none. */
bool embedded_next(struct embedded_walk *walk);

#endif
