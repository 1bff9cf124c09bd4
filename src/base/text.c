#include "base/text.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>

#include "base/vec.h"

void text_append(struct text *text, const char *bytes, size_t size)
{
    vec_reserve(*text, text->len + size + 1);
    memcpy(text->at + text->len, bytes, size);
    text->len += size;
    text->at[text->len] = '\0';
}

void text_vformat(struct text *text, const char *format, va_list args)
{
    va_list again;
    va_copy(again, args);
    char start[256]; /* most texts fit, and are formatted only once */
    size_t size = (size_t)vsnprintf(start, sizeof start, format, args);
    vec_reserve(*text, text->len + size + 1);
    if (size < sizeof start)
        memcpy(text->at + text->len, start, size + 1);
    else
        vsnprintf(text->at + text->len, size + 1, format, again);
    va_end(again);
    text->len += size;
}

void text_format(struct text *text, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    text_vformat(text, format, args);
    va_end(args);
}

const char *text_string(const struct text *text)
{
    return text->len ? text->at : "";
}

void text_reset(struct text *text)
{
    text->len = 0;
}

void text_release(struct text *text)
{
    vec_release(*text);
}

int word_index(const char *words, const char *word)
{
    for (int index = 0; *words; index++) {
        const char *rest = word;
        for (; *rest && *rest == *words && *rest != ' '; rest++)
            words++;
        if (!*rest && (!*words || *words == ' '))
            return index;
        words = strchrnul(words, ' ');
        words += *words == ' ';
    }
    return -1;
}

bool parse_integer(const char *text, int64_t *out)
{
    char *end;
    errno = 0;
    *out = strtoll(text, &end, 10);
    return end != text && !*end && !errno && !isspace((unsigned char)*text);
}

bool parse_real(const char *text, double *out)
{
    char *end;
    *out = strtod(text, &end);
    return end != text && !*end && isfinite(*out);
}
