/* patch_operations.c - applies the operations of a JSON Patch to a tree */
#include "input/objects/patch_internal.h"

static size_t index_in(const json_t *list, const char *step)
{
    int64_t index;
    if (same(step, "-"))
        return json_array_size(list);
    return parse_integer(step, &index) && index >= 0 ? (size_t)index : SIZE_MAX;
}

static const char *step_at(const json_t *path, size_t position)
{
    const char *step = json_string_value(json_array_get(path, position));
    return step ? step : "";
}

/* Return the value that the first `steps` keys of `path` lead to.  Missing objects and lists on the way are
 * created, because podsim may have dropped them for being empty. */
static json_t *walk(json_t *tree, const json_t *path, size_t steps)
{
    for (size_t i = 0; i < steps && tree; i++) {
        if (json_is_array(tree)) {
            tree = json_array_get(tree, index_in(tree, step_at(path, i)));
            continue;
        }
        bool before_index = same(step_at(path, i + 1), "-") || same(step_at(path, i + 1), "0");
        if (before_index && !json_object_get(tree, step_at(path, i)))
            json_object_set_new(tree, step_at(path, i), json_array());
        tree = member_or_create(tree, step_at(path, i), json_object);
    }
    return tree;
}

/* Set the value at `path`.  If `value` is NULL, remove the value that is there. */
static bool edit(json_t *tree, const json_t *path, json_t *value, bool inserts)
{
    size_t last = json_array_size(path) - 1;
    json_t *parent = json_array_size(path) ? walk(tree, path, last) : NULL;
    const char *step = step_at(path, last);
    if (json_is_object(parent))
        return value ? json_object_set(parent, step, value) == 0 : (json_object_del(parent, step), true);
    if (!value)
        return json_array_remove(parent, index_in(parent, step)) == 0;
    return (inserts ? json_array_insert(parent, index_in(parent, step), value)
                    : json_array_set(parent, index_in(parent, step), value)) == 0;
}

static bool apply_operation(json_t *tree, const json_t *operation)
{
    const char *name = text_of(operation, "op");
    const json_t *from = json_object_get(operation, "from");
    bool moves = same(name, "move");
    json_t *value = json_deep_copy(moves || same(name, "copy") ? walk(tree, from, json_array_size(from))
                                                               : json_object_get(operation, "value"));
    bool done = value && (!moves || edit(tree, from, NULL, false)) &&
                edit(tree, json_object_get(operation, "path"), same(name, "remove") ? NULL : value,
                     !same(name, "replace"));
    json_decref(value);
    return done;
}

bool apply_operations(json_t *tree, const json_t *operations)
{
    enum { MOST_COPIES_IN_PATCH = 8 }; /* each copy operation can double the object's size */
    bool fits = true;
    for (size_t i = 0, copies = 0; fits && i < json_array_size(operations); i++) {
        copies += same(text_of(json_array_get(operations, i), "op"), "copy");
        fits = copies <= MOST_COPIES_IN_PATCH && apply_operation(tree, json_array_get(operations, i));
    }
    return fits;
}
