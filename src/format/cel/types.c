/* types.c - check an expression's types before it runs, as the API server does
 *
 * Evaluation alone is more lenient: to it, `'a' != 1` is true. */
#include "base/text.h"
#include "format/cel/program_internal.h"

/* A loop over a device's attributes costs up to 32 rounds, so a fourth loop within it passes the cost limit.
 */
enum { MOST_NESTED_LOOPS = 3 };

typedef const struct cel_declared *declared;

struct variable {
    declared type;
    const struct variable *outer;
    int loops; /* around the expressions that see it */
};

struct checking {
    struct arena arena;
    struct error *err;
    bool failed;
};

static const struct cel_declared unknown = { .letter = '?' };

static declared type_of(struct checking *checking, const struct variable *scope, const struct cel_node *node);

static declared make(struct checking *checking, char letter, declared key, declared item)
{
    struct cel_declared *type = ARENA_NEW(&checking->arena, struct cel_declared, 1);
    *type = (struct cel_declared){ .letter = letter, .key = key, .item = item };
    return type;
}

static declared plain(struct checking *checking, char letter)
{
    return make(checking, letter, &unknown, &unknown);
}

static declared refuse(struct checking *checking, const char *what, const char *name)
{
    if (!checking->failed)
        error_format(checking->err, "%s%s%.40s", what, *name ? " " : "", name);
    checking->failed = true;
    return &unknown;
}

static bool is_open(declared type)
{
    return type->letter == '*' || type->letter == '?';
}

/* Whether the two may be compared.  `exactly` is the stricter rule for the items of a literal. */
static bool agree(declared a, declared b, bool exactly)
{
    if (a == &unknown || b == &unknown || (!exactly && (is_open(a) || is_open(b))))
        return true;
    if (!exactly && (a->letter == 'n' || b->letter == 'n'))
        return strchr("noqvx", a->letter) && strchr("noqvx", b->letter);
    return a->letter == b->letter && (a->letter != 'm' || agree(a->key, b->key, exactly)) &&
           (!strchr("lmo", a->letter) || agree(a->item, b->item, exactly));
}

/* The type of a value that may be either. */
static declared either(struct checking *checking, declared a, declared b, const char *operation)
{
    if (!agree(a, b, false))
        return refuse(checking, "values of different types in", operation);
    return is_open(b) ? b : a;
}

static declared boolean(struct checking *checking, declared type, const char *operation)
{
    return type->letter == 'b' || is_open(type)
               ? plain(checking, 'b')
               : refuse(checking, "a value that is neither true nor false in", operation);
}

static declared container(struct checking *checking, const struct variable *scope,
                          const struct cel_node *node)
{
    declared parts[2] = { &unknown, &unknown }; /* of a map's keys, and of its values or a list's items */
    for (size_t i = 0; i < node->operands.len; i++) {
        declared *part = &parts[node->form == FORM_LIST || i % 2];
        declared type = type_of(checking, scope, node->operands.at[i]);
        if (!agree(*part, type, true))
            return refuse(checking, "values of different types in one list or map", "");
        *part = *part == &unknown ? type : *part;
    }
    return make(checking, node->form == FORM_LIST ? 'l' : 'm', parts[0], parts[1]);
}

static declared call(struct checking *checking, const struct cel_function *function, declared first,
                     declared second)
{
    char result = cel_overload_result(function, (char[]){ first->letter, second->letter });
    if (!result)
        return refuse(checking, "a value of the wrong type for", function->name);
    if (result == 'l')
        return either(checking, first, second, function->name);
    if (result == '*')
        return is_open(first) ? first : first->item;
    if (is_one_of(function->name, "== !="))
        either(checking, first, second, function->name);
    else if (same(function->name, "in") && !is_open(second))
        either(checking, first, second->letter == 'm' ? second->key : second->item, "in");
    return plain(checking, result);
}

static declared member(struct checking *checking, const struct cel_node *node, declared from, declared key)
{
    const struct cel_node *name = node->operands.at[1];
    if (is_open(from))
        return from;
    if (from->letter == 'm' && agree(from->key, key, false))
        return from->item;
    if (from->letter == 'l' && (key->letter == 'i' || is_open(key)))
        return from->item;
    if (from->letter != 'x' || node->is_index)
        return refuse(checking, "a value of the wrong type for", node->is_index ? "[]" : name->value.text);
    for (const struct cel_field *field = from->fields; field->name; field++)
        if (same(field->name, name->value.text))
            return field->type;
    return refuse(checking, "the unknown field", name->value.text);
}

static declared selection(struct checking *checking, const struct cel_node *node, declared from, declared key)
{
    declared found = member(checking, node, from->letter == 'o' ? from->item : from, key);
    if (node->form == FORM_HAS)
        return plain(checking, 'b');
    return node->is_optional || from->letter == 'o' ? make(checking, 'o', NULL, found) : found;
}

static declared binding(struct checking *checking, const struct variable *scope, const struct cel_node *node)
{
    declared source = type_of(checking, scope, node->operands.at[0]);
    struct variable inner = { source, scope, scope->loops };
    if (node->form == FORM_BIND)
        return type_of(checking, &inner, node->operands.at[1]);
    if (!strchr("lm?", source->letter))
        return refuse(checking, "a loop over what is neither a list nor a map", "");
    if (++inner.loops > MOST_NESTED_LOOPS)
        return refuse(checking, "loops that are nested too deeply", "");
    if (!is_open(source))
        inner.type = source->letter == 'm' ? source->key : source->item;
    declared body = type_of(checking, &inner, node->operands.at[1]);
    if (node->form == FORM_TRANSFORM)
        return make(checking, 'l', NULL, body);
    declared test = boolean(checking, body, "a loop's condition");
    return node->form == FORM_FILTER ? make(checking, 'l', NULL, inner.type) : test;
}

static declared type_of(struct checking *checking, const struct variable *scope, const struct cel_node *node)
{
    if (node->form == FORM_LITERAL)
        return plain(checking, cel_type_letter(node->value.type));
    if (node->form == FORM_VARIABLE) {
        for (int64_t distance = node->value.integer; distance > 0 && scope->outer; distance--)
            scope = scope->outer;
        return scope->type;
    }
    if (node->form == FORM_LIST || node->form == FORM_MAP)
        return container(checking, scope, node);
    if (node->form >= FORM_BIND)
        return binding(checking, scope, node);
    declared args[3] = { &unknown, &unknown, &unknown };
    for (size_t i = 0; i < node->operands.len; i++)
        args[i] = type_of(checking, scope, node->operands.at[i]);
    switch (node->form) {
    case FORM_CALL:
        return call(checking, node->function, args[0], args[1]);
    case FORM_AND:
    case FORM_OR:
        boolean(checking, args[0], "&& or ||");
        return boolean(checking, args[1], "&& or ||");
    case FORM_CONDITION:
        boolean(checking, args[0], "?:");
        return either(checking, args[1], args[2], "?:");
    case FORM_OR_VALUE:
        if (args[0]->letter != 'o' && !is_open(args[0]))
            return refuse(checking, "a value of the wrong type for", "orValue");
        return either(checking, is_open(args[0]) ? args[0] : args[0]->item, args[1], "orValue");
    default:
        return selection(checking, node, args[0], args[1]);
    }
}

bool cel_is_condition(const struct cel_node *program, const struct cel_declared *variable, struct error *err)
{
    struct checking checking = { .err = err };
    char result = type_of(&checking, &(struct variable){ variable, NULL, 0 }, program)->letter;
    if (result != 'b' && result != '*')
        refuse(&checking, "a result that is neither true nor false", "");
    arena_release(&checking.arena);
    return !checking.failed;
}

char cel_type_letter(enum cel_type type)
{
    static const char letters[] = {
        [CEL_ERROR] = '?', [CEL_NULL] = 'n',     [CEL_BOOL] = 'b',     [CEL_INT] = 'i',
        [CEL_UINT] = 'u',  [CEL_DOUBLE] = 'd',   [CEL_STRING] = 's',   [CEL_LIST] = 'l',
        [CEL_MAP] = 'm',   [CEL_OPTIONAL] = 'o', [CEL_QUANTITY] = 'q', [CEL_SEMVER] = 'v'
    };
    return letters[type];
}

static bool accepts(char wanted, char given)
{
    return wanted == given || wanted == '*' || given == '*' || given == '?' ||
           (wanted == '#' && strchr("iud", given));
}

char cel_overload_result(const struct cel_function *function, const char given[2])
{
    size_t count = cel_argument_count(function);
    char result = '\0';
    for (const char *overload = function->overloads;; overload += count + 3) {
        char own = overload[count + 1];
        if (accepts(overload[0], given[0]) && (count == 1 || accepts(overload[1], given[1])))
            result = (char)(!result || result == own ? own : '?');
        if (!overload[count + 2])
            return result;
    }
}
