/* text.h - a growable string, and helpers for C strings */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include <stdarg.h>
#include <string.h>

#include "base/error.h"
#include "base/mem.h"

/* A zeroed text is empty and ready; read it through text_string. */
struct text {
    char *at;
    size_t len, cap;
};

void text_append(struct text *text, const char *bytes, size_t size);
PRINTF_LIKE(2) void text_format(struct text *text, const char *format, ...);
__attribute__((format(printf, 2, 0))) void text_vformat(struct text *text, const char *format, va_list args);
const char *text_string(const struct text *text);
void text_reset(struct text *text);
void text_release(struct text *text);

static inline bool same(const char *a, const char *b)
{
    return strcmp(a, b) == 0;
}

static inline bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* The position of `word` in a list separated by single spaces, or -1. */
int word_index(const char *words, const char *word);

static inline bool is_one_of(const char *word, const char *words)
{
    return word_index(words, word) >= 0;
}

/* Parse the whole of `text` as a decimal number.  Return false if it is not one. */
bool parse_integer(const char *text, int64_t *out);
bool parse_real(const char *text, double *out);

#endif
