/* patterns.c - the function `matches`, for the patterns of RE2 that POSIX's regular expressions can express
 *
 * The C library expands counted repetitions and recurses on groups, so both are limited. */
#include <ctype.h>
#include <regex.h>

#include "base/text.h"
#include "format/cel/program_internal.h"

enum { MOST_GROUP_DEPTH = 8, MOST_REPETITIONS = 64 };

struct translation {
    const char *at;
    struct text out;
    size_t weight; /* the pattern's length, once its repetitions are expanded */
    int depth;
    char last; /* 'a' after a character or a class, ')' after a group, and otherwise 0 */
};

static const char *class_of(char letter)
{
    if (letter == 'd')
        return "0-9";
    if (letter == 'w')
        return "0-9A-Za-z_";
    return letter == 's' ? "\t\n\f\r " : NULL;
}

static bool translate_escape(struct translation *translation)
{
    char letter = *translation->at;
    translation->at += letter != '\0';
    if (class_of(letter))
        text_format(&translation->out, "[%s]", class_of(letter));
    else
        text_format(&translation->out, "%s%c", strchr(".[]{}()*+?^$|\\", letter) ? "\\" : "", letter);
    return class_of(letter) || ispunct((unsigned char)letter);
}

/* A backslash is no escape in POSIX's brackets.  A collating symbol such as [.-.] does its work there. */
static bool translate_brackets(struct translation *translation)
{
    const char *first = translation->at + (*translation->at == '^');
    const char *at = translation->at;
    text_format(&translation->out, "[");
    for (; *at && *at != ']' && *at != '['; at++) {
        if (*at != '\\')
            text_append(&translation->out, at, 1);
        else if (class_of(*++at) && (at[1] != '-' || at[2] == ']')) /* a class starts no range */
            text_format(&translation->out, "%s", class_of(*at));
        else if (ispunct((unsigned char)*at))
            text_format(&translation->out, "[.%c.]", *at);
        else
            return false;
    }
    text_format(&translation->out, "]");
    translation->at = at + (*at == ']');
    return *at == ']' && at > first;
}

static bool translate_count(struct translation *translation)
{
    const char *at = translation->at;
    size_t size = strspn(at, "0123456789,");
    const char *comma = memchr(at, ',', size);
    if (at[size] != '}' || !isdigit((unsigned char)*at))
        return false;
    text_format(&translation->out, "{%.*s}", (int)size, at);
    translation->at += size + 1;
    translation->weight += MOST_REPETITIONS;
    return strtol(at, NULL, 10) <= MOST_REPETITIONS &&
           (!comma || strtol(comma + 1, NULL, 10) <= MOST_REPETITIONS);
}

static bool translate_next(struct translation *translation)
{
    char symbol = *translation->at++;
    char last = translation->last;
    translation->last = strchr("*+?{(|^$", symbol) ? 0 : 'a';
    if (symbol == '\\')
        return translate_escape(translation);
    if (symbol == '[')
        return translate_brackets(translation);
    if (symbol == '{')
        return last == 'a' && translate_count(translation);
    text_append(&translation->out, &symbol, 1);
    if (symbol == '(') {
        translation->at += starts_with(translation->at, "?:") ? 2 : 0;
        return ++translation->depth <= MOST_GROUP_DEPTH;
    }
    if (symbol == ')') {
        translation->last = ')';
        return --translation->depth >= 0;
    }
    return last || !strchr("*+?", symbol);
}

static bool is_one_ascii_line(const char *text)
{
    while (*text && *text != '\n' && isascii((unsigned char)*text))
        text++;
    return !*text;
}

struct cel_value cel_matches(struct cel_evaluation *evaluation, const struct cel_value *args, int variant)
{
    bool ignores_case = starts_with(args[1].text, "(?i)");
    struct translation translation = { .at = args[1].text + (ignores_case ? strlen("(?i)") : 0),
                                       .weight = strlen(args[1].text) };
    struct cel_value result = cel_unsupported("a regular expression is malformed, or is not supported");
    bool is_supported = is_one_ascii_line(args[0].text) && is_one_ascii_line(args[1].text);
    regex_t pattern;
    (void)variant;
    while (is_supported && *translation.at)
        is_supported = translate_next(&translation);
    if (is_supported && cel_afford(evaluation, translation.weight * (100 + strlen(args[0].text))) &&
        !regcomp(&pattern, text_string(&translation.out),
                 REG_EXTENDED | REG_NOSUB | (ignores_case ? REG_ICASE : 0))) {
        result = cel_bool(!regexec(&pattern, args[0].text, 0, NULL, 0));
        regfree(&pattern);
    }
    text_release(&translation.out);
    return result;
}
