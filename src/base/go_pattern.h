/* go_pattern.h - regular expressions as users write them for Go programs */
#ifndef BASE_GO_PATTERN_H
#define BASE_GO_PATTERN_H

#include <regex.h>

/* Compile a pattern that is only to be matched, without groups.  Return 0, and the caller must call regfree;
 * or -1 if the pattern is not valid. */
int go_pattern_compile(regex_t *out, const char *pattern);

#endif
