#include "format/cel/tokens.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>

#include "base/text.h"

#define DIGITS "0123456789"

static const char *skip_space(const char *text)
{
    for (text += strspn(text, " \t\r\n\f"); starts_with(text, "//"); text += strspn(text, " \t\r\n\f"))
        text += strcspn(text, "\n");
    return text;
}

static struct cel_value read_number(const char *text, const char **end)
{
    bool is_hex = starts_with(text, "0x");
    const char *rest = text + strspn(text, DIGITS);
    char *stop;
    errno = 0;
    if (!is_hex && ((*rest == '.' && isdigit((unsigned char)rest[1])) || *rest == 'e' || *rest == 'E')) {
        double real = strtod(text, &stop);
        *end = stop;
        return isinf(real) ? cel_text(CEL_ERROR, "a number that is too large")
                           : (struct cel_value){ .type = CEL_DOUBLE, .real = real };
    }
    uint64_t natural = strtoull(text, &stop, is_hex ? 16 : 10);
    bool is_unsigned = *stop == 'u' || *stop == 'U';
    *end = stop + is_unsigned;
    return errno ? cel_text(CEL_ERROR, "a number that is too large")
                 : (struct cel_value){ .type = is_unsigned ? CEL_UINT : CEL_INT, .natural = natural };
}

/* The character that the escape after a backslash stands for, or 0 if there is none. */
static uint32_t read_escape(const char **text)
{
    static const char letters[] = "abfnrtv\\?\"'`";
    static const char meanings[] = "\a\b\f\n\r\t\v\\?\"'`";
    char first = **text;
    const char *letter = first ? strchr(letters, first) : NULL;
    if (letter) {
        ++*text;
        return (uint32_t)meanings[letter - letters];
    }
    bool is_octal = first >= '0' && first <= '3';
    size_t size =
        is_octal ? 3
                 : 2U * (tolower((unsigned char)first) == 'x') + 4U * (first == 'u') + 8U * (first == 'U');
    char digits[9] = "";
    *text += size && !is_octal;
    if (strspn(*text, is_octal ? "01234567" : DIGITS "abcdefABCDEF") < size)
        return 0;
    memcpy(digits, *text, size);
    *text += size;
    return (uint32_t)strtoul(digits, NULL, is_octal ? 8 : 16);
}

static bool append_escape(const char **text, struct text *out)
{
    uint32_t character = read_escape(text);
    text_append(out, &(char){ (char)character }, 1);
    return character > 0 && character < 0x80;
}

static struct cel_value read_string(const char *text, const char **end, bool is_raw, struct arena *arena)
{
    size_t quotes = text[1] == *text && text[2] == *text ? 3 : 1;
    const char *at = text + quotes;
    struct text out = { 0 };
    bool is_valid = true;
    while (*at && strncmp(at, text, quotes) != 0) {
        is_valid &= quotes == 3 || (*at != '\n' && *at != '\r');
        if (*at++ == '\\' && !is_raw)
            is_valid &= append_escape(&at, &out);
        else
            text_append(&out, at - 1, 1);
    }
    struct cel_value value =
        is_valid && *at
            ? cel_text(CEL_STRING, arena_copy(arena, text_string(&out), out.len))
            : cel_text(CEL_ERROR,
                       "a string that is not closed, or whose escape is not of an ASCII character");
    *end = *at ? at + quotes : at;
    text_release(&out);
    return value;
}

static size_t operator_size(const char *text)
{
    const char pair[] = { text[0], text[1], '\0' };
    return text[1] && is_one_of(pair, "== != <= >= && ||") ? 2 : 1;
}

struct cel_token cel_next_token(const char *text, struct arena *arena)
{
    text = skip_space(text);
    struct cel_token token = { CEL_TOKEN_LITERAL, text, text, cel_text(CEL_STRING, "") };
    bool is_raw = *text == 'r' || *text == 'R';
    if (!*text) {
        token.type = CEL_TOKEN_END;
    } else if (text[is_raw] == '"' || text[is_raw] == '\'') {
        token.value = read_string(text + is_raw, &token.end, is_raw, arena);
    } else if (isdigit((unsigned char)text[*text == '.'])) {
        token.value = read_number(text, &token.end);
    } else {
        while (isalnum((unsigned char)*token.end) || *token.end == '_')
            token.end++;
        token.type = token.end > text ? CEL_TOKEN_NAME : CEL_TOKEN_OPERATOR;
        token.end += token.end > text ? 0 : operator_size(text);
        token.value.text = arena_copy(arena, text, (size_t)(token.end - text));
    }
    return token;
}

bool cel_token_is(struct cel_token token, const char *text)
{
    return token.type != CEL_TOKEN_LITERAL && same(token.value.text, text);
}
