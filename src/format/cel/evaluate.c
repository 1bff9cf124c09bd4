/* evaluate.c - walk a parsed expression: the forms that do not simply call a function on their operands */
#include "format/cel/program_internal.h"

#define TOO_COSTLY cel_unsupported("the expression exceeds the cost limit")

struct scope {
    struct cel_value value;
    const struct scope *outer;
};

struct place {
    struct cel_evaluation *evaluation;
    const struct scope *scope;
};

static struct cel_value evaluate(struct place place, const struct cel_node *node);

static struct cel_value operand(struct place place, const struct cel_node *node, size_t index)
{
    return evaluate(place, node->operands.at[index]);
}

static struct cel_value body_with(struct place place, const struct cel_node *node, struct cel_value value)
{
    struct scope inner = { value, place.scope };
    return operand((struct place){ place.evaluation, &inner }, node, 1);
}

static struct cel_value variable_at(const struct scope *scope, int64_t distance)
{
    for (; distance > 0 && scope->outer; distance--)
        scope = scope->outer;
    return scope->value;
}

static struct cel_value as_condition(struct cel_value value)
{
    return value.type == CEL_BOOL || value.type == CEL_ERROR ? value : NO_OVERLOAD;
}

static bool is(struct cel_value value, bool flag)
{
    return value.type == CEL_BOOL && value.integer == flag;
}

/* || if `decisive` is true, and && otherwise.  A decisive operand hides an error in the other, and one
 * that is unsupported may be decisive. */
static struct cel_value join(struct cel_value left, struct cel_value right, bool decisive)
{
    return is(right, decisive) || left.type == CEL_BOOL || right.is_unsupported ? as_condition(right)
                                                                                : as_condition(left);
}

static struct cel_value logic(struct place place, const struct cel_node *node, bool decisive)
{
    struct cel_value left = operand(place, node, 0);
    return is(left, decisive) ? left : join(left, operand(place, node, 1), decisive);
}

static struct cel_value condition(struct place place, const struct cel_node *node)
{
    struct cel_value test = as_condition(operand(place, node, 0));
    return test.type == CEL_ERROR ? test : operand(place, node, test.integer ? 1 : 2);
}

static struct cel_value or_value(struct place place, const struct cel_node *node)
{
    struct cel_value optional = operand(place, node, 0);
    if (optional.type != CEL_OPTIONAL)
        return optional.type == CEL_ERROR ? optional : NO_OVERLOAD;
    return optional.len ? *optional.items : operand(place, node, 1);
}

static bool is_new_key(struct place place, const struct cel_value *items, size_t index)
{
    enum cel_type type = items[index].type;
    return (type == CEL_STRING || type == CEL_INT || type == CEL_UINT || type == CEL_BOOL) &&
           !cel_lookup(place.evaluation, cel_items(CEL_MAP, items, index), items[index]);
}

static struct cel_value container(struct place place, const struct cel_node *node, enum cel_type type)
{
    struct cel_value *items = ARENA_NEW(place.evaluation->scratch, struct cel_value, node->operands.len);
    for (size_t i = 0; i < node->operands.len; i++) {
        items[i] = operand(place, node, i);
        if (items[i].type == CEL_ERROR)
            return items[i];
        if (type == CEL_MAP && i % 2 == 0 && !is_new_key(place, items, i))
            return cel_text(CEL_ERROR, "a map has a repeated key, or a key of the wrong type");
    }
    return cel_items(type, items, node->operands.len);
}

static struct cel_value call(struct place place, const struct cel_node *node)
{
    struct cel_value args[2] = { 0 };
    for (size_t i = 0; i < node->operands.len; i++) {
        args[i] = operand(place, node, i);
        if (args[i].type == CEL_ERROR)
            return args[i];
        if (!cel_afford(place.evaluation, args[i].type == CEL_STRING ? strlen(args[i].text) : args[i].len))
            return TOO_COSTLY;
    }
    if (!cel_overload_result(node->function,
                             (char[]){ cel_type_letter(args[0].type), cel_type_letter(args[1].type) }))
        return NO_OVERLOAD;
    return node->function->call(place.evaluation, args, node->function->variant);
}

static const struct cel_value *member_of(struct place place, struct cel_value from, struct cel_value key)
{
    static const struct cel_value empty = { .type = CEL_MAP };
    if (from.type == CEL_LIST)
        return key.natural < from.len ? &from.items[key.natural] : NULL;
    const struct cel_value *found = cel_lookup(place.evaluation, from, key);
    return found || !from.has_empty_default ? found : &empty;
}

/* Whatever is selected from an optional is itself optional. */
static struct cel_value selection(struct place place, const struct cel_node *node)
{
    struct cel_value from = operand(place, node, 0);
    struct cel_value key = operand(place, node, 1);
    bool is_optional = node->is_optional || from.type == CEL_OPTIONAL;
    if (from.type == CEL_ERROR || key.type == CEL_ERROR)
        return from.type == CEL_ERROR ? from : key;
    if (from.type == CEL_OPTIONAL && !from.len)
        return node->form == FORM_HAS ? cel_bool(false) : from;
    from = from.type == CEL_OPTIONAL ? *from.items : from;
    if (from.type != CEL_MAP && (from.type != CEL_LIST || (key.type != CEL_INT && key.type != CEL_UINT)))
        return NO_OVERLOAD;
    const struct cel_value *found = member_of(place, from, key);
    if (node->form == FORM_HAS)
        return cel_bool(found);
    if (is_optional)
        return cel_items(CEL_OPTIONAL, found, found != NULL);
    return found ? *found : cel_text(CEL_ERROR, "there is no such key or index");
}

static struct cel_value quantify(struct place place, const struct cel_node *node, struct cel_value range,
                                 size_t step)
{
    bool decisive = node->form == FORM_EXISTS;
    struct cel_value result = cel_bool(!decisive);
    for (size_t i = 0; i < range.len && !is(result, decisive) && cel_afford(place.evaluation, 1); i += step)
        result = join(result, body_with(place, node, range.items[i]), decisive);
    return result;
}

static struct cel_value collect(struct place place, const struct cel_node *node, struct cel_value range,
                                size_t step)
{
    if (!cel_afford(place.evaluation, range.len))
        return TOO_COSTLY;
    struct cel_value *items = ARENA_NEW(place.evaluation->scratch, struct cel_value, range.len);
    size_t count = 0;
    for (size_t i = 0; i < range.len; i += step) {
        struct cel_value result = body_with(place, node, range.items[i]);
        result = node->form == FORM_TRANSFORM ? result : as_condition(result);
        if (result.type == CEL_ERROR)
            return result;
        if (node->form == FORM_TRANSFORM)
            items[count++] = result;
        else if (result.integer)
            items[count++] = range.items[i];
    }
    return node->form == FORM_EXISTS_ONE ? cel_bool(count == 1) : cel_items(CEL_LIST, items, count);
}

static struct cel_value comprehension(struct place place, const struct cel_node *node)
{
    struct cel_value range = operand(place, node, 0);
    if (range.type != CEL_LIST && range.type != CEL_MAP)
        return range.type == CEL_ERROR ? range : NO_OVERLOAD;
    size_t step = range.type == CEL_MAP ? 2 : 1;
    return node->form == FORM_ALL || node->form == FORM_EXISTS ? quantify(place, node, range, step)
                                                               : collect(place, node, range, step);
}

static struct cel_value evaluate(struct place place, const struct cel_node *node)
{
    if (!cel_afford(place.evaluation, 1))
        return TOO_COSTLY;
    switch (node->form) {
    case FORM_LITERAL:
        return node->value;
    case FORM_VARIABLE:
        return variable_at(place.scope, node->value.integer);
    case FORM_LIST:
    case FORM_MAP:
        return container(place, node, node->form == FORM_LIST ? CEL_LIST : CEL_MAP);
    case FORM_CALL:
        return call(place, node);
    case FORM_SELECT:
    case FORM_HAS:
        return selection(place, node);
    case FORM_AND:
    case FORM_OR:
        return logic(place, node, node->form == FORM_OR);
    case FORM_CONDITION:
        return condition(place, node);
    case FORM_OR_VALUE:
        return or_value(place, node);
    case FORM_BIND:
        return body_with(place, node, operand(place, node, 0));
    default:
        return comprehension(place, node);
    }
}

struct cel_value cel_evaluate(const struct cel_node *program, struct cel_value variable,
                              cel_quantity_reader *read_quantity, struct arena *scratch)
{
    struct cel_evaluation evaluation = { scratch, read_quantity, 0 };
    struct cel_value result =
        evaluate((struct place){ &evaluation, &(struct scope){ variable, NULL } }, program);
    return cel_afford(&evaluation, 0) ? result : TOO_COSTLY;
}
