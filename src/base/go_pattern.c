#include "base/go_pattern.h"

#include "base/text.h"

/* Go's \d is the one escape in common use that POSIX lacks. */
int go_pattern_compile(regex_t *out, const char *pattern)
{
    struct text posix = { 0 };
    for (const char *at = pattern; *at; at++) {
        size_t size = *at == '\\' && at[1] ? 2 : 1;
        if (starts_with(at, "\\d"))
            text_format(&posix, "[0-9]");
        else
            text_append(&posix, at, size);
        at += size - 1;
    }
    int status = regcomp(out, text_string(&posix), REG_EXTENDED | REG_NOSUB) ? -1 : 0;
    text_release(&posix);
    return status;
}
