#include "format/expression.h"

#include "base/text.h"
#include "format/bounds.h"
#include "format/expression_functions.h"

/* A name that $each has bound, and the names that were bound before it. */
struct binding {
    const char *name;
    json_t *value;
    const struct binding *outer;
};

struct scope {
    struct evaluation *evaluation;
    json_t *root, *definitions;
    const struct binding *bindings;
};

static json_t *evaluate(const struct scope *scope, json_t *expression);

/* The name of the function that the expression calls, or NULL. */
static const char *function_of(json_t *expression)
{
    const char *key = json_object_iter_key(json_object_iter(expression));
    return json_object_size(expression) == 1 && *key == '$' ? key : NULL;
}

/* A single argument need not be written as a list. */
static size_t count_arguments(const json_t *arguments)
{
    return json_is_array(arguments) ? json_array_size(arguments) : 1;
}

static json_t *argument_at(json_t *arguments, size_t index)
{
    return json_is_array(arguments) ? json_array_get(arguments, index) : index ? NULL : arguments;
}

static size_t size_of(json_t *value)
{
    size_t size = 1;
    const char *key;
    json_t *member;
    for (size_t i = 0; i < json_array_size(value); i++)
        size += size_of(json_array_get(value, i));
    json_object_foreach(value, key, member) size += size_of(member);
    return size;
}

static json_t *value_named(const struct scope *scope, const char *name)
{
    if (!*name)
        return json_incref(scope->root);
    for (const struct binding *binding = scope->bindings; binding; binding = binding->outer)
        if (same(binding->name, name))
            return json_incref(binding->value);
    if (json_object_get(scope->definitions, name))
        return evaluate(scope, json_object_get(scope->definitions, name));
    return expression_fail(scope->evaluation,
                           "$%.60s is not defined; add it to the definitions, or start the path with $.",
                           name);
}

/* Move past the key at *path, which is .KEY or [KEY], and return that member or item of `from`. */
static json_t *take_key(json_t *from, const char **path, struct text *key)
{
    bool bracketed = *(*path)++ == '[';
    size_t size = strcspn(*path, bracketed ? "]" : ".[");
    int64_t index;
    text_reset(key);
    text_append(key, *path, size);
    *path += size + (bracketed && (*path)[size]);
    if (json_is_array(from) && parse_integer(text_string(key), &index) && index >= 0)
        return json_array_get(from, (size_t)index);
    return json_object_get(from, text_string(key));
}

static json_t *follow(const struct scope *scope, const char *path)
{
    struct text key = { 0 };
    size_t size = strcspn(path, ".[");
    text_append(&key, path, size);
    json_t *start = value_named(scope, text_string(&key));
    json_t *value = start;
    for (path += size; *path && value;)
        value = take_key(value, &path, &key);
    value = json_is_null(value) ? NULL : json_incref(value);
    scope->evaluation->steps += size_of(value);
    json_decref(start);
    text_release(&key);
    return value;
}

/* Take over `item`.  If it is a list, append its items instead. */
static void append(json_t *list, json_t *item)
{
    if (json_is_array(item))
        json_array_extend(list, item);
    else if (item)
        json_array_append(list, item);
    json_decref(item);
}

static json_t *each(const struct scope *scope, json_t *arguments)
{
    struct binding binding = { json_string_value(argument_at(arguments, 0)), NULL, scope->bindings };
    struct scope inner = { scope->evaluation, scope->root, scope->definitions, &binding };
    json_t *items = evaluate(scope, argument_at(arguments, 1));
    json_t *results = json_array();
    const char *key;
    json_t *member;
    for (size_t i = 0; i < json_array_size(items); i++) {
        binding.value = json_array_get(items, i);
        append(results, evaluate(&inner, argument_at(arguments, 2)));
    }
    json_object_foreach(items, key, member)
    {
        binding.value = json_pack("{sssO}", "key", key, "value", member);
        append(results, evaluate(&inner, argument_at(arguments, 2)));
        json_decref(binding.value);
    }
    json_decref(items);
    return results;
}

static json_t *choose(const struct scope *scope, json_t *arguments)
{
    json_t *condition = evaluate(scope, argument_at(arguments, 0));
    bool holds = expression_holds(condition);
    json_decref(condition);
    return evaluate(scope, argument_at(arguments, holds ? 1 : 2));
}

static json_t *first(const struct scope *scope, json_t *arguments)
{
    json_t *value = NULL;
    for (size_t i = 0; !value && i < count_arguments(arguments); i++)
        value = evaluate(scope, argument_at(arguments, i));
    return value;
}

static json_t *call(const struct scope *scope, const char *name, json_t *arguments)
{
    if (same(name, "$each"))
        return each(scope, arguments);
    if (is_one_of(name, "$if $first"))
        return (same(name, "$if") ? choose : first)(scope, arguments);
    struct evaluation *evaluation = scope->evaluation;
    const struct expression_function *function = expression_function_named(name);
    json_t *values = json_array();
    for (size_t i = 0; i < count_arguments(arguments); i++) {
        json_t *value = evaluate(scope, argument_at(arguments, i));
        json_array_append_new(values, value ? value : json_null());
    }
    json_t *result =
        function ? function->apply(evaluation, values) : evaluation->call(evaluation, name, values);
    json_decref(values);
    return result;
}

static json_t *evaluate_parts(const struct scope *scope, json_t *expression)
{
    json_t *result = json_is_array(expression) ? json_array() : json_object();
    const char *key;
    json_t *member;
    for (size_t i = 0; i < json_array_size(expression); i++)
        append(result, evaluate(scope, json_array_get(expression, i)));
    json_object_foreach(expression, key, member) json_object_set_new(result, key, evaluate(scope, member));
    return result;
}

static json_t *evaluate(const struct scope *scope, json_t *expression)
{
    struct evaluation *evaluation = scope->evaluation;
    const char *text = json_string_value(expression);
    if (++evaluation->steps > MOST_EXPRESSION_STEPS || evaluation->depth == DEEPEST_NESTING)
        return expression_fail(evaluation, "the description of its kind takes too many steps; look for a "
                                           "definition that refers to itself");
    if (evaluation->failed || json_is_null(expression))
        return NULL;
    json_t *result;
    evaluation->depth++;
    if (text && *text == '$')
        result = follow(scope, text + 1);
    else if (function_of(expression))
        result = call(scope, function_of(expression), json_object_iter_value(json_object_iter(expression)));
    else if (json_is_array(expression) || json_is_object(expression))
        result = evaluate_parts(scope, expression);
    else
        result = json_incref(expression);
    evaluation->depth--;
    return result;
}

json_t *expression_evaluate(struct evaluation *evaluation, json_t *expression, json_t *root,
                            json_t *definitions)
{
    return evaluate(&(struct scope){ evaluation, root, definitions, NULL }, expression);
}

static int check_call(const char *name, json_t *arguments, const char *others, struct error *err)
{
    static const struct expression_function own[] = {
        { "$each", 3, 3, NULL }, { "$if", 2, 3, NULL }, { "$first", 1, SIZE_MAX, NULL }, { "", 2, 2, NULL }
    };
    const struct expression_function *function = expression_function_named(name);
    for (size_t i = 0; i < ARRAY_LEN(own); i++)
        if (same(own[i].name, is_one_of(name, others) ? "" : name))
            function = &own[i];
    size_t count = count_arguments(arguments);
    if (!function)
        error_format(err, "the function %.60s is unknown; podsim-workloads(7) lists the functions", name);
    else if (count < function->fewest || count > function->most)
        error_format(err, "%s has %zu argument%s; give it %s%zu", name, count, count == 1 ? "" : "s",
                     function->fewest == function->most ? ""
                     : count < function->fewest         ? "at least "
                                                        : "at most ",
                     count < function->fewest ? function->fewest : function->most);
    else if (same(name, "$each") && !json_is_string(argument_at(arguments, 0)))
        error_format(err, "$each does not start with a name; write it as $each: [NAME, LIST, EXPRESSION]");
    else
        return 0;
    return error_blame(err, name);
}

int expression_check(json_t *expression, const char *others, struct error *err)
{
    const char *key;
    json_t *member;
    for (size_t i = 0; i < json_array_size(expression); i++)
        if (expression_check(json_array_get(expression, i), others, err))
            return -1;
    json_object_foreach(expression, key, member)
    {
        if (*key == '$' && !function_of(expression)) {
            error_format(err, "%.60s has other keys beside it; put its arguments in one list", key);
            return error_blame(err, key);
        }
        if ((*key == '$' && check_call(key, member, others, err)) || expression_check(member, others, err))
            return -1;
    }
    return 0;
}
