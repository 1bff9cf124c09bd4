#include "input/prometheus/selector.h"

#include <regex.h>

#include "format/prometheus_text.h"

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

struct label_matcher {
    struct text name, value;
    char comparison[3];
    bool has_pattern;
    regex_t pattern;
};

static bool compile(struct label_matcher *matcher)
{
    struct text anchored = { 0 };
    text_format(&anchored, "^(%s)$", text_string(&matcher->value));
    matcher->has_pattern = regcomp(&matcher->pattern, text_string(&anchored), REG_EXTENDED | REG_NOSUB) == 0;
    text_release(&anchored);
    return matcher->has_pattern;
}

/* Return the text after the matcher, or NULL if it is not valid. */
static char *parse_matcher(struct label_matcher *matcher, char *at)
{
    text_append(&matcher->name, at, strspn(at, NAME_CHARACTERS));
    at += matcher->name.len;
    at += strspn(at, " ");
    size_t size = MIN(strspn(at, "=!~"), 2);
    memcpy(matcher->comparison, at, size);
    if (!matcher->name.len || !is_one_of(matcher->comparison, "= != =~ !~"))
        return NULL;
    at += size + strspn(at + size, " ");
    bool is_quoted = *at == '"' || *at == '\'';
    char *end = is_quoted ? prometheus_unquote(at) : at + strcspn(at, ",} ");
    if (!end)
        return NULL;
    text_append(&matcher->value, at, is_quoted ? strlen(at) : (size_t)(end - at));
    return matcher->comparison[1] != '~' || compile(matcher) ? end : NULL;
}

int series_selector_add(struct series_selector *selector, const char *text, struct error *err)
{
    char *copy = mem_string(text);
    char *at = copy + strspn(copy, "{ ");
    do {
        vec_push(selector->matchers, NEW(struct label_matcher, 1));
        at = parse_matcher(vec_last(selector->matchers), at);
        at = at ? at + strspn(at, ",} ") : NULL;
    } while (at && *at);
    bool is_valid = at;
    free(copy);
    return is_valid ? 0
                    : error_set(err, "--selector is '%.200s'; write label matchers, such as cluster=\"prod\"",
                                text);
}

void series_selector_release(struct series_selector *selector)
{
    EACH (matcher, selector->matchers) {
        if ((*matcher)->has_pattern)
            regfree(&(*matcher)->pattern);
        text_release(&(*matcher)->name);
        text_release(&(*matcher)->value);
        free(*matcher);
    }
    vec_release(selector->matchers);
}

bool series_selector_matches(const struct series_selector *selector, const series_labels *labels)
{
    EACH (each, selector->matchers) {
        const struct label_matcher *matcher = *each;
        const char *value = series_label(labels, text_string(&matcher->name));
        bool equal = matcher->has_pattern ? regexec(&matcher->pattern, value, 0, NULL, 0) == 0
                                          : same(value, text_string(&matcher->value));
        if (equal == (*matcher->comparison == '!'))
            return false;
    }
    return true;
}

const char *series_selector_object_label(const struct series_selector *selector)
{
    EACH (matcher, selector->matchers)
        if (is_one_of(text_string(&(*matcher)->name), "namespace exported_namespace pod exported_pod node "
                                                      "exported_node container exported_container"))
            return text_string(&(*matcher)->name);
    return NULL;
}

void series_selector_write(const struct series_selector *selector, struct text *query)
{
    EACH (matcher, selector->matchers) {
        text_format(query, ",%s%s\"", text_string(&(*matcher)->name), (*matcher)->comparison);
        for (const char *at = text_string(&(*matcher)->value); *at; at++)
            text_format(query, strchr("\"\\\n", *at) ? "\\x%02x" : "%c", *at);
        text_format(query, "\"");
    }
}
