/* parse.c - parse an expression of CEL by recursive descent
 *
 * After the first error the next token is always the end, so every rule returns soon. */
#include "base/text.h"
#include "format/cel/program_internal.h"
#include "format/cel/tokens.h"

struct parsing {
    struct cel_token token;
    struct arena *arena;
    struct error *err;
    VEC(const char *) variables; /* the innermost last */
    uint32_t nesting;
    bool failed;
};

typedef VEC(const struct cel_node *) node_list;

static const struct cel_node *expression(struct parsing *parsing);

static void advance(struct parsing *parsing)
{
    parsing->token = cel_next_token(parsing->failed ? "" : parsing->token.end, parsing->arena);
}

static const struct cel_node *fail(struct parsing *parsing, const char *what, const char *name)
{
    static const struct cel_node nothing = { 0 };
    if (!parsing->failed)
        error_format(parsing->err, "%s%s%.40s", what, *name ? " " : "", name);
    parsing->failed = true;
    advance(parsing);
    return &nothing;
}

static const struct cel_node *unexpected(struct parsing *parsing)
{
    char shown[16] = "";
    for (size_t i = 0;
         i + 1 < sizeof shown && parsing->token.start[i] >= ' ' && parsing->token.start[i] <= '~'; i++)
        shown[i] = parsing->token.start[i];
    return fail(parsing, *shown ? "the syntax at" : "an incomplete expression", shown);
}

static bool take(struct parsing *parsing, const char *text)
{
    bool found = cel_token_is(parsing->token, text);
    if (found)
        advance(parsing);
    return found;
}

static void expect(struct parsing *parsing, const char *text)
{
    if (!take(parsing, text))
        unexpected(parsing);
}

static const char *take_name(struct parsing *parsing)
{
    if (parsing->token.type != CEL_TOKEN_NAME)
        unexpected(parsing);
    const char *name = parsing->token.value.text;
    advance(parsing);
    return name;
}

static struct cel_node *make(struct parsing *parsing, enum cel_form form,
                             const struct cel_node *const *operands, size_t count)
{
    struct cel_node *node = ARENA_NEW(parsing->arena, struct cel_node, 1);
    node->form = form;
    node->operands.at =
        count ? arena_copy(parsing->arena, operands, count * sizeof(struct cel_node *)) : NULL;
    node->operands.len = count;
    for (size_t i = 0; i < count; i++)
        node->depth = MAX(node->depth, operands[i]->depth + 1);
    if (node->depth > CEL_MOST_DEPTH)
        fail(parsing, "an expression that is nested too deeply", "");
    return node;
}

static struct cel_node *pair(struct parsing *parsing, enum cel_form form, const struct cel_node *left,
                             const struct cel_node *right)
{
    return make(parsing, form, (const struct cel_node *[]){ left, right }, 2);
}

static const struct cel_node *leaf(struct parsing *parsing, enum cel_form form, struct cel_value value)
{
    struct cel_node *node = make(parsing, form, NULL, 0);
    node->value = value;
    return node;
}

static const struct cel_node *call(struct parsing *parsing, const struct cel_function *table,
                                   const char *name, bool is_method, const struct cel_node *const *operands,
                                   size_t count)
{
    for (const struct cel_function *function = table; function->name; function++) {
        if (same(function->name, name) && function->is_method == is_method &&
            cel_argument_count(function) == count) {
            struct cel_node *node = make(parsing, FORM_CALL, operands, count);
            node->function = function;
            return node;
        }
    }
    return fail(parsing, "the function", name);
}

/* Add expressions up to the closing bracket.  In a map each has a value after a colon. */
static void sequence(struct parsing *parsing, const char *closing, node_list *list)
{
    while (!parsing->failed && !take(parsing, closing)) {
        const struct cel_node *item = expression(parsing);
        vec_push(*list, item);
        if (*closing == '}') {
            expect(parsing, ":");
            item = expression(parsing);
            vec_push(*list, item);
        }
        if (!cel_token_is(parsing->token, closing))
            expect(parsing, ",");
    }
}

static const struct cel_node *container(struct parsing *parsing, enum cel_form form, const char *closing)
{
    node_list items = { 0 };
    sequence(parsing, closing, &items);
    const struct cel_node *node = make(parsing, form, items.at, items.len);
    vec_release(items);
    return node;
}

static bool is_field(const struct cel_node *node)
{
    return node->form == FORM_SELECT && !node->is_index && !node->is_optional;
}

/* `target` is NULL for a global function. */
static const struct cel_node *function_call(struct parsing *parsing, const struct cel_node *target,
                                            const char *name)
{
    node_list args = { 0 };
    if (target)
        vec_push(args, target);
    sequence(parsing, ")", &args);
    const struct cel_node *node;
    if (!target && same(name, "has") && args.len == 1 && is_field(args.at[0]))
        node = make(parsing, FORM_HAS, args.at[0]->operands.at, 2);
    else if (target && same(name, "orValue") && args.len == 2)
        node = make(parsing, FORM_OR_VALUE, args.at, 2);
    else
        node = call(parsing, cel_functions, name, target, args.at, args.len);
    vec_release(args);
    return node;
}

/* The arguments of a macro that binds a variable.  `source` is NULL if it is among them. */
static const struct cel_node *binding(struct parsing *parsing, enum cel_form form,
                                      const struct cel_node *source)
{
    const char *variable = take_name(parsing);
    expect(parsing, ",");
    if (!source) {
        source = expression(parsing);
        expect(parsing, ",");
    }
    vec_push(parsing->variables, variable);
    const struct cel_node *body = expression(parsing);
    parsing->variables.len--;
    expect(parsing, ")");
    return pair(parsing, form, source, body);
}

static const struct cel_node *named(struct parsing *parsing)
{
    const char *name = take_name(parsing);
    if (is_one_of(name, "false true"))
        return leaf(parsing, FORM_LITERAL, cel_bool(same(name, "true")));
    if (same(name, "null"))
        return leaf(parsing, FORM_LITERAL, cel_number(CEL_NULL, 0));
    if (take(parsing, "("))
        return function_call(parsing, NULL, name);
    for (size_t i = 0; i < parsing->variables.len; i++)
        if (same(parsing->variables.at[parsing->variables.len - 1 - i], name))
            return leaf(parsing, FORM_VARIABLE, cel_number(CEL_INT, (int64_t)i));
    if (same(name, "cel") && take(parsing, ".") && take(parsing, "bind") && take(parsing, "("))
        return binding(parsing, FORM_BIND, NULL);
    return fail(parsing, "the name", name);
}

static const struct cel_node *literal(struct parsing *parsing)
{
    struct cel_value value = parsing->token.value;
    if (value.type == CEL_ERROR)
        return fail(parsing, value.text, "");
    if (value.type == CEL_INT && value.natural > INT64_MAX)
        return fail(parsing, "a number that is too large", "");
    advance(parsing);
    return leaf(parsing, FORM_LITERAL, value);
}

static const struct cel_node *primary(struct parsing *parsing)
{
    if (parsing->token.type == CEL_TOKEN_LITERAL)
        return literal(parsing);
    if (parsing->token.type == CEL_TOKEN_NAME)
        return named(parsing);
    if (take(parsing, "["))
        return container(parsing, FORM_LIST, "]");
    if (take(parsing, "{"))
        return container(parsing, FORM_MAP, "}");
    expect(parsing, "(");
    const struct cel_node *inner = expression(parsing);
    expect(parsing, ")");
    return inner;
}

static const struct cel_node *after_dot(struct parsing *parsing, const struct cel_node *target)
{
    bool is_optional = take(parsing, "?");
    const char *name = take_name(parsing);
    if (!is_optional && take(parsing, "(")) {
        int macro = word_index("all exists exists_one filter map", name);
        return macro < 0 ? function_call(parsing, target, name)
                         : binding(parsing, (enum cel_form)(FORM_ALL + macro), target);
    }
    struct cel_node *node =
        pair(parsing, FORM_SELECT, target, leaf(parsing, FORM_LITERAL, cel_text(CEL_STRING, name)));
    node->is_optional = is_optional;
    return node;
}

static const struct cel_node *member(struct parsing *parsing)
{
    for (const struct cel_node *node = primary(parsing);;) {
        if (take(parsing, ".")) {
            node = after_dot(parsing, node);
        } else if (take(parsing, "[")) {
            bool is_optional = take(parsing, "?");
            struct cel_node *index = pair(parsing, FORM_SELECT, node, expression(parsing));
            index->is_optional = is_optional;
            index->is_index = true;
            expect(parsing, "]");
            node = index;
        } else {
            return node;
        }
    }
}

static const struct cel_node *unary(struct parsing *parsing)
{
    const char *sign = cel_token_is(parsing->token, "!") ? "!" : "-";
    size_t count = 0;
    while (take(parsing, sign))
        count++;
    struct cel_value next = parsing->token.value;
    if (count == 1 && *sign == '-' && next.type == CEL_INT && next.natural == (uint64_t)INT64_MAX + 1) {
        advance(parsing);
        return leaf(parsing, FORM_LITERAL, cel_number(CEL_INT, INT64_MIN));
    }
    const struct cel_node *operand = member(parsing);
    return count % 2 ? call(parsing, cel_operators, sign, false, &operand, 1) : operand;
}

static const struct cel_node *binary(struct parsing *parsing, size_t level)
{
    static const char *const levels[] = { "||", "&&", "== != < <= > >= in", "+ -", "* / %" };
    if (level == ARRAY_LEN(levels))
        return unary(parsing);
    const struct cel_node *left = binary(parsing, level + 1);
    while (parsing->token.type != CEL_TOKEN_LITERAL && parsing->token.type != CEL_TOKEN_END &&
           is_one_of(parsing->token.value.text, levels[level])) {
        const char *symbol = parsing->token.value.text;
        advance(parsing);
        const struct cel_node *operands[] = { left, binary(parsing, level + 1) };
        if (level < 2)
            left = make(parsing, level ? FORM_AND : FORM_OR, operands, 2);
        else
            left = call(parsing, cel_operators, symbol, false, operands, 2);
    }
    return left;
}

static const struct cel_node *expression(struct parsing *parsing)
{
    if (parsing->failed || parsing->nesting == CEL_MOST_DEPTH)
        return fail(parsing, "an expression that is nested too deeply", "");
    parsing->nesting++;
    const struct cel_node *operands[3] = { binary(parsing, 0) };
    if (take(parsing, "?")) {
        operands[1] = binary(parsing, 0);
        expect(parsing, ":");
        operands[2] = expression(parsing);
        operands[0] = make(parsing, FORM_CONDITION, operands, 3);
    }
    parsing->nesting--;
    return operands[0];
}

const struct cel_node *cel_compile(const char *expression_text, const char *variable, struct arena *arena,
                                   struct error *err)
{
    struct parsing parsing = { .token.end = expression_text, .arena = arena, .err = err };
    if (strlen(expression_text) > CEL_MOST_BYTES)
        fail(&parsing, "an expression of over 10 KiB", "");
    vec_push(parsing.variables, variable);
    advance(&parsing);
    const struct cel_node *root = expression(&parsing);
    if (parsing.token.type != CEL_TOKEN_END)
        unexpected(&parsing);
    vec_release(parsing.variables);
    return parsing.failed ? NULL : root;
}
