/* unusable_files.h - recognises files that people often have and podsim cannot use, so as to refuse them by
 * name
 *
 * Each function returns what the file is and how to get a usable one, or NULL if it is none of these. */
#ifndef INPUT_READERS_UNUSABLE_FILES_H
#define INPUT_READERS_UNUSABLE_FILES_H

#include "base/mem.h"

/* UTF-16, SimKube's traces, and compression other than gzip. */
const char *refusal_of_bytes(const char *bytes, size_t size);

/* The tables that kubectl prints. */
const char *refusal_of_table(const char *text);

#endif
