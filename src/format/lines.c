#include "format/lines.h"

#include <ctype.h>
#include <stdio.h>

#include "base/text.h"

size_t count_lines(const char *from, const char *to)
{
    size_t lines = 0;
    for (; from < to; from++)
        lines += *from == '\n';
    return lines;
}

static bool continues_word(char c)
{
    return isalnum((unsigned char)c) || (c && strchr("-_./", c));
}

size_t lines_before_word(const char *text, size_t size, const char *word)
{
    const char *end = text + size;
    size_t length = strlen(word);
    for (const char *hit = text; length && (hit = memmem(hit, (size_t)(end - hit), word, length)); hit++)
        if ((hit + length == end || !continues_word(hit[length])) &&
            (hit == text || !continues_word(hit[-1])))
            return count_lines(text, hit);
    return 0;
}

bool list_item_kind(const char *kind, char item_kind[LONGEST_KIND])
{
    size_t size = strlen(kind);
    if (size < strlen("List") || !same(kind + size - strlen("List"), "List"))
        return false;
    snprintf(item_kind, LONGEST_KIND, "%.*s", (int)MIN(size - strlen("List"), LONGEST_KIND - 1), kind);
    return true;
}
