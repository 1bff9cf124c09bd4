#include "base/shell_word.h"

#include <ctype.h>

void add_shell_word(struct text *line, const char *word)
{
    bool plain = *word;
    for (const char *at = word; *at; at++)
        plain &= isalnum((unsigned char)*at) || strchr("%+,-./:=@_", *at);
    text_format(line, plain ? " " : " '");
    for (const char *at = word; *at; at++)
        text_format(line, *at == '\'' ? "'\\'%c" : "%c", *at);
    if (!plain)
        text_format(line, "'");
}
