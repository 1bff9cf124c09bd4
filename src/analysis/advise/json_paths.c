#include "analysis/advise/json_paths.h"

#include <stdio.h>

#include "base/duration.h"
#include "base/text.h"
#include "format/field_filter.h"

/* Copy the path's first key, and return the rest of the path or NULL. */
static const char *split_path(const char *path, struct brief *key)
{
    size_t size = strcspn(path, ".");
    snprintf(key->text, sizeof key->text, "%.*s", (int)size, path);
    return path[size] ? path + size + 1 : NULL;
}

json_t *member_at(const json_t *tree, const char *path)
{
    struct brief key;
    const char *rest = split_path(path, &key);
    json_t *member = json_object_get(tree, key.text);
    return rest ? member_at(member, rest) : member;
}

const char *member_text(const json_t *tree, const char *path)
{
    const char *text = json_string_value(member_at(tree, path));
    return text ? text : "";
}

json_t *member_made_at(json_t *tree, const char *path, json_t *(*make)(void))
{
    struct brief key;
    const char *rest = split_path(path, &key);
    json_t *member = member_or_create(tree, key.text, rest ? json_object : make);
    return rest ? member_made_at(member, rest, make) : member;
}

json_t *entry_named(const json_t *list, const char *name)
{
    for (size_t i = 0; i < json_array_size(list); i++)
        if (same(member_text(json_array_get(list, i), "name"), name))
            return json_array_get(list, i);
    return NULL;
}

json_t *entry_made(json_t *list, const char *name)
{
    if (!entry_named(list, name))
        json_array_append_new(list, json_pack("{ss}", "name", name));
    return entry_named(list, name);
}
