#include "input/history/anonymize_cel.h"

#include <ctype.h>

#include "decode/kinds/devices/selectors.h"
#include "format/cel/tokens.h"

#define KEYWORDS "device driver attributes capacity allowMultipleAllocations in true false null cel"

/* The functions whose results do not depend on how a name is spelt. */
#define PLAIN_FUNCTIONS                                                                                      \
    "has bind all exists exists_one filter map orValue hasValue value int uint double dyn quantity semver "  \
    "compareTo isLessThan isGreaterThan add sub isInteger asInteger asApproximateFloat sign major minor "    \
    "patch"

static void learn(struct cel_masking *masking, struct catalog *catalog, const char *text, struct map *seen)
{
    sym symbol = catalog_intern(catalog, text);
    if (map_add(seen, symbol, 1) == 1)
        vec_push(masking->texts, symbol);
}

void cel_masking_learn(struct cel_masking *masking, struct catalog *catalog, const struct write *write,
                       struct map *seen)
{
    struct value slice = { 0 };
    if (write->kind != KIND_RESOURCE_SLICE || map_add(seen, key_pair(1, write->body), 1) > 1)
        return;
    struct parser *parser = parser_create();
    parser_parse(parser, catalog_text(catalog, write->body), &slice);
    learn(masking, catalog, text_at(slice, "spec.driver"), seen);
    EACH_CHILD (device, value_at(slice, "spec.devices")) {
        struct value basic = value_get(device.value, "basic");
        EACH_CHILD (attribute, value_get(value_exists(basic) ? basic : device.value, "attributes"))
            learn(masking, catalog, text_at(attribute.value, "string"), seen);
    }
    parser_destroy(parser);
}

/* If calls such as .lowerAscii().matches("a100") start at `dot`, return their end; otherwise NULL. */
static const char *end_of_text_test(struct cel_token dot, struct arena *arena)
{
    while (cel_token_is(dot, ".")) {
        struct cel_token name = cel_next_token(dot.end, arena);
        struct cel_token opening = cel_next_token(name.end, arena);
        struct cel_token next = cel_next_token(opening.end, arena);
        if (name.type != CEL_TOKEN_NAME || !cel_token_is(opening, "("))
            return NULL;
        if (is_one_of(name.value.text, "startsWith endsWith contains matches") &&
            next.type == CEL_TOKEN_LITERAL) {
            struct cel_token closing = cel_next_token(next.end, arena);
            return cel_token_is(closing, ")") ? closing.end : NULL;
        }
        if (!is_one_of(name.value.text, "lowerAscii upperAscii") || !cel_token_is(next, ")"))
            return NULL;
        dot = cel_next_token(next.end, arena);
    }
    return NULL;
}

/* Quotes are escaped, and so is all punctuation in a regular expression. */
static void append_escaped(struct text *out, const char *text, bool is_pattern)
{
    for (; *text; text++) {
        if (is_pattern && ispunct((unsigned char)*text))
            text_format(out, "\\\\");
        if (*text == '"' || *text == '\\' || iscntrl((unsigned char)*text))
            text_format(out, "\\x%02x", (unsigned)*text);
        else
            text_append(out, text, 1);
    }
}

static void mask_text_test(const struct cel_masking *masking, const struct catalog *catalog,
                           const char *start, const char *end, struct text *out)
{
    struct arena arena = { 0 };
    struct text test = { 0 };
    struct error err;
    text_format(&test, "text%.*s", (int)(end - start), start);
    const struct cel_node *program = cel_compile(text_string(&test), "text", &arena, &err);
    bool is_exact = program;
    text_reset(&test);
    for (size_t i = 0; is_exact && i < masking->texts.len; i++) {
        const char *text = catalog_text(catalog, masking->texts.at[i]);
        struct cel_value result =
            cel_evaluate(program, cel_text(CEL_STRING, text), read_cel_quantity, &arena);
        is_exact = result.type == CEL_BOOL;
        if (is_exact && result.integer) {
            text_format(&test, "|");
            append_escaped(&test, masking->mask(masking->context, text), true);
        }
    }
    /* No placeholder is "none". */
    text_format(out, is_exact ? ".matches(\"^(none%s)$\")" : ".anonymized(\"%.0s\")", text_string(&test));
    text_release(&test);
    arena_release(&arena);
}

static void mask_name(const struct cel_masking *masking, struct cel_token token, struct cel_token next,
                      struct text *out)
{
    const char *name = token.value.text;
    if (!cel_token_is(next, "("))
        text_format(out, " %s", is_one_of(name, KEYWORDS) ? name : masking->mask(masking->context, name));
    else
        text_format(out, " %s", is_one_of(name, PLAIN_FUNCTIONS " in") ? name : "anonymized");
}

static bool is_order_or_sum(struct cel_token token)
{
    return token.type == CEL_TOKEN_OPERATOR && is_one_of(token.value.text, "< <= > >= +");
}

/* `before` are the two tokens that precede it, the nearer first. */
static void mask_string(const struct cel_masking *masking, struct cel_token token,
                        const struct cel_token *before, struct cel_token next, struct text *out)
{
    int64_t milli;
    bool is_plain = cel_token_is(before[1], "quantity") && read_cel_quantity(token.value.text, &milli);
    text_format(out, is_order_or_sum(before[0]) || is_order_or_sum(next) ? " anonymized + \"" : " \"");
    append_escaped(out, is_plain ? token.value.text : masking->mask(masking->context, token.value.text),
                   false);
    text_format(out, "\"");
}

void mask_cel(const struct cel_masking *masking, const struct catalog *catalog, const char *expression,
              struct text *out)
{
    struct arena arena = { 0 };
    struct cel_token token =
        cel_next_token(strlen(expression) > CEL_MOST_BYTES ? "anonymized()" : expression, &arena);
    struct cel_token before[2] = { token, token };
    while (token.type != CEL_TOKEN_END) {
        const char *end = end_of_text_test(token, &arena);
        struct cel_token next = cel_next_token(end ? end : token.end, &arena);
        if (end)
            mask_text_test(masking, catalog, token.start, end, out);
        else if (token.type == CEL_TOKEN_NAME)
            mask_name(masking, token, next, out);
        else if (token.type == CEL_TOKEN_LITERAL && token.value.type == CEL_STRING)
            mask_string(masking, token, before, next, out);
        else if (token.value.type == CEL_ERROR || !isascii((unsigned char)*token.start))
            text_format(out, " anonymized");
        else
            text_format(out, " %.*s", (int)(token.end - token.start), token.start);
        before[1] = before[0];
        before[0] = token;
        token = next;
    }
    arena_release(&arena);
}
