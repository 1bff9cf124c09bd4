#include "report/render/escape.h"

#include <csv.h>
#include <ctype.h>

#include "base/unicode.h"

/* A copy, which the caller frees, that is valid UTF-8 and has no control characters but those `allowed`. */
static char *cleaned(const char *text, const char *allowed)
{
    size_t left = strlen(text);
    char *copy = NEW(char, left + 1);
    for (char *end = copy; left;) {
        struct character next = character_at(text, left);
        size_t size = MAX(next.size, 1);
        bool is_shown = next.code != NONE && (!character_is_control(next.code) || strchr(allowed, *text));
        end = is_shown ? mempcpy(end, text, size) : mempcpy(end, "?", 1);
        text += size;
        left -= size;
    }
    return copy;
}

void put_html(FILE *out, const char *text)
{
    static const char special[] = "&<>\"'";
    static const char *const entities[] = { "&amp;", "&lt;", "&gt;", "&quot;", "&#39;" };
    char *clean = cleaned(text, "\n");
    for (const char *at = clean; *at; at++) {
        const char *found = strchr(special, *at);
        if (found)
            fputs(entities[found - special], out);
        else
            fputc(*at, out);
    }
    free(clean);
}

/* Review tools make links of bare addresses and mentions, unless their punctuation is escaped. */
static bool makes_a_link(const char *text, const char *at)
{
    return *at == '@' || starts_with(at, "://") || (at - text >= 3 && strncasecmp(at - 3, "www.", 4) == 0);
}

/* The character that would make a list of a line that starts with the text, or NULL. */
static const char *list_marker(const char *text)
{
    const char *marker = text + strspn(text, "0123456789");
    return *marker && strchr(marker == text ? "+-" : ".)", *marker) && marker[1] == ' ' ? marker : NULL;
}

void put_markdown(FILE *out, const char *text)
{
    char *clean = cleaned(text + strspn(text, " "), "");
    const char *marker = list_marker(clean);
    for (const char *at = clean; *at; at++) {
        if (strchr("<>&", *at))
            put_html(out, (char[]){ *at, 0 });
        else
            fprintf(out, "%s%c",
                    strchr("\\`*_[]|~#$", *at) || at == marker || makes_a_link(clean, at) ? "\\" : "", *at);
    }
    free(clean);
}

/* It is indented, because the text could close a fence. */
void put_markdown_code(FILE *out, const char *text)
{
    char *clean = cleaned(text, "\n");
    fputs("\n    ", out);
    for (const char *at = clean; *at; at++)
        fprintf(out, *at == '\n' ? "%c    " : "%c", *at);
    fputc('\n', out);
    free(clean);
}

void put_csv(FILE *out, const char *text)
{
    char *clean = cleaned(text, "\n");
    char first = clean[strspn(clean, " \n")];
    struct text field = { 0 };
    text_format(&field, "%s%s", first && strchr("=+-@", first) ? "'" : "", clean);
    csv_fwrite(out, text_string(&field), field.len);
    text_release(&field);
    free(clean);
}

void put_label(FILE *out, const char *text)
{
    char *clean = cleaned(text, "\n");
    for (const char *at = clean; *at; at++)
        fprintf(out, "%s%c", strchr("\\\"\n", *at) ? "\\" : "", *at == '\n' ? 'n' : *at);
    free(clean);
}

json_t *json_shown_text(const char *text)
{
    char *clean = cleaned(text, "");
    json_t *string = json_string(clean);
    free(clean);
    return string;
}

/* Only "<" can end a script or start a comment, and JSON has it only inside strings. */
void put_script_json(FILE *out, const char *json)
{
    for (const char *at = json; *at; at++) {
        if (*at == '<')
            fputs("\\u003c", out);
        else
            fputc(*at, out);
    }
}

json_t *json_text(const char *text)
{
    json_t *string = json_string(text);
    if (string)
        return string;
    char *clean = cleaned(text, "\t\n");
    string = json_string(clean);
    free(clean);
    return string;
}
