/* semver.c - the syntax and the precedence of Semantic Versioning 2.0.0 */
#include "format/cel/program_internal.h"

#define DIGITS "0123456789"
#define IDENTIFIER DIGITS "-abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

enum { MOST_DIGITS = 18, MOST_BYTES = 256 };

static bool is_number(const char *text, size_t size)
{
    return size && size <= MOST_DIGITS && (*text != '0' || size == 1);
}

/* Skip identifiers that dots separate.  Return NULL if one is malformed. */
static const char *skip_identifiers(const char *text, bool checks_numbers)
{
    do {
        size_t size = strspn(++text, IDENTIFIER);
        if (!size || (checks_numbers && strspn(text, DIGITS) == size && !is_number(text, size)))
            return NULL;
        text += size;
    } while (*text == '.');
    return text;
}

struct cel_value cel_semver(const char *text)
{
    const char *at = strlen(text) > MOST_BYTES ? NULL : text;
    for (int part = 0; at && part < 3; part++) {
        size_t size = strspn(at, DIGITS);
        at = is_number(at, size) && (part == 2 || at[size] == '.') ? at + size + (part < 2) : NULL;
    }
    at = at && *at == '-' ? skip_identifiers(at, true) : at;
    at = at && *at == '+' ? skip_identifiers(at, false) : at;
    return at && !*at ? cel_text(CEL_SEMVER, text) : cel_text(CEL_ERROR, "a text is not a semantic version");
}

const char *cel_semver_normalise(const char *text, struct arena *arena)
{
    char *normal = ARENA_NEW(arena, char, strlen(text) + sizeof ".0.0");
    char *out = normal;
    text += *text == 'v';
    for (int part = 0; part < 3; part++) {
        while (text[0] == '0' && strspn(text + 1, DIGITS))
            text++;
        size_t size = part < 2 ? strcspn(text, ".") : strlen(text);
        memcpy(out, text, size);
        out += size;
        if (part < 2)
            *out++ = '.';
        text = text[size] ? text + size + 1 : "0";
    }
    *out = '\0';
    return normal;
}

/* Compare one part of each version, and move past both. */
static int compare_parts(const char **a, const char **b, const char *characters)
{
    size_t a_size = strspn(*a, characters);
    size_t b_size = strspn(*b, characters);
    bool a_is_number = strspn(*a, DIGITS) == a_size;
    bool b_is_number = strspn(*b, DIGITS) == b_size;
    int order = COMPARE(b_is_number, a_is_number);
    order = order || !a_is_number ? order : COMPARE(a_size, b_size);
    order = order ? order : memcmp(*a, *b, MIN(a_size, b_size));
    *a += a_size;
    *b += b_size;
    return order ? order : COMPARE(a_size, b_size);
}

int cel_semver_order(const char *a, const char *b)
{
    int order = compare_parts(&a, &b, DIGITS);
    while (!order && *a == '.') {
        a++, b++;
        order = compare_parts(&a, &b, DIGITS);
    }
    order = order ? order : COMPARE(*b == '-', *a == '-');
    while (!order && *a == *b && (*a == '-' || *a == '.')) {
        a++, b++;
        order = compare_parts(&a, &b, IDENTIFIER);
    }
    return order ? order : COMPARE(*a == '.', *b == '.');
}
