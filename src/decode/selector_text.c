#include "decode/selector_text.h"

#include "base/text.h"

struct scanner {
    struct catalog *catalog;
    const char *rest;
};

static bool take(struct scanner *scanner, const char *token)
{
    scanner->rest += strspn(scanner->rest, " \t");
    bool found = starts_with(scanner->rest, token);
    scanner->rest += found ? strlen(token) : 0;
    return found;
}

/* Read a label's key or value.  Return the empty symbol if there is none. */
static sym take_word(struct scanner *scanner)
{
    const char *word = scanner->rest + strspn(scanner->rest, " \t");
    size_t size = strcspn(word, " \t,=!<>():");
    scanner->rest = word + size;
    return size ? symbols_intern_bytes(&scanner->catalog->symbols, word, size) : 0;
}

static bool take_values(struct scanner *scanner, struct requirement *requirement, bool listed)
{
    VEC(sym) values = { 0 };
    bool opened = !listed || take(scanner, "(");
    do {
        sym value = take_word(scanner);
        vec_push(values, value);
    } while (listed && take(scanner, ","));
    arena_keep(&scanner->catalog->arena, requirement->values, values);
    return opened && (!listed || take(scanner, ")"));
}

static bool take_condition(struct scanner *scanner, struct requirement *requirement)
{
    static const struct {
        const char *token;
        enum selector_op op;
        bool listed;
    } operators[] = {
        { "!=", OP_NOT_IN, false },   { "==", OP_IN, false }, { "=", OP_IN, false },
        { ">", OP_GT, false },        { "<", OP_LT, false },  { "in", OP_IN, true },
        { "notin", OP_NOT_IN, true },
    };
    for (size_t i = 0; i < ARRAY_LEN(operators); i++) {
        if (!take(scanner, operators[i].token))
            continue;
        requirement->op = operators[i].op;
        return take_values(scanner, requirement, operators[i].listed) &&
               (!selector_op_is_numeric(requirement->op) ||
                parse_integer(catalog_text(scanner->catalog, requirement->values.at[0]),
                              &requirement->number));
    }
    return true;
}

struct selector decode_selector_text(struct decoder *decoder, const char *field, const char *text)
{
    struct scanner scanner = { decoder->catalog, text + strspn(text, " \t") };
    VEC(struct requirement) list = { 0 };
    bool valid = true;
    for (bool more = *scanner.rest; more && valid; more = take(&scanner, ",")) {
        struct requirement requirement = { .op = take(&scanner, "!") ? OP_DOES_NOT_EXIST : OP_EXISTS };
        requirement.key = take_word(&scanner);
        valid = requirement.key &&
                (requirement.op == OP_DOES_NOT_EXIST || take_condition(&scanner, &requirement));
        vec_push(list, requirement);
    }
    if (!valid || *scanner.rest)
        decode_fail(decoder, field, "%s is \"%s\"; write a selector such as pool=spot,zone in (a,b)", field,
                    text);
    struct selector selector = { .matches_nothing = decoder->failed };
    arena_keep(&decoder->catalog->arena, selector, list);
    return selector;
}
