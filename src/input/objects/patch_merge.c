/* patch_merge.c - merges a JSON merge patch, a strategic merge patch or an applied configuration into a tree
 *
 * The three differ in their lists.  A JSON merge patch replaces every list.  The other two merge the lists
 * for which the API declares keys. */
#include "base/hash.h"
#include "input/objects/patch_internal.h"

/* The API's patchMergeKey and listMapKey markers, for the lists that podsim keeps. */
static const struct list_keys keyed_lists[] = {
    { .lists = "containers initContainers volumes schedulingGates resourceClaims drivers podSets "
               "podSetAssignments admissionChecks",
      .key = "name" },
    { "ports", "containerPort", "protocol", "TCP" },
    { "topologySpreadConstraints", "topologyKey", "whenUnsatisfiable", "" },
    { .lists = "conditions", .key = "type" },
};

const struct list_keys *keys_of_list(const char *name, enum patch_type type)
{
    for (size_t i = 0; type != PATCH_MERGE && i < ARRAY_LEN(keyed_lists); i++)
        if (is_one_of(name, keyed_lists[i].lists))
            return &keyed_lists[i];
    return NULL;
}

bool is_atomic_object(const char *name)
{
    return is_one_of(name, "nodeSelector selector labelSelector namespaceSelector");
}

uint64_t item_identity(const struct list_keys *keys, enum patch_type type, const json_t *item)
{
    uint64_t identity = stored_digest("", keys->key, json_object_get(item, keys->key));
    if (type != PATCH_APPLY || !keys->apply_key)
        return identity;
    const char *second = text_of(item, keys->apply_key);
    return hash_mix(identity, hash_text(*second ? second : keys->apply_default));
}

/* Map the identity of each item to its index. */
static struct map index_items(const struct list_keys *keys, enum patch_type type, const json_t *list)
{
    struct map index = { 0 };
    for (size_t i = json_array_size(list); i-- > 0;) /* of equal items, the first counts */
        map_set_index(&index, item_identity(keys, type, json_array_get(list, i)), i);
    return index;
}

static bool has_directive(const json_t *item, const char *directive)
{
    return same(text_of(item, "$patch"), directive);
}

struct list_merge {
    const struct list_keys *keys;
    enum patch_type type;
    json_t *items;   /* the list's items, and after them the new ones */
    size_t existing; /* how many the list had */
    struct map index;
};

static uint32_t find_item(const struct list_merge *merge, const json_t *item)
{
    return map_index(&merge->index, item_identity(merge->keys, merge->type, item));
}

/* The positions of the items that a patch names, in the patch's order. */
struct named_items {
    index_vec positions;
    struct map is_named;
    size_t next;
};

static void append_next(const struct list_merge *merge, struct named_items *named, json_t *ordered)
{
    json_array_append(ordered, json_array_get(merge->items, named->positions.at[named->next++]));
}

/* A strategic merge puts a named item before an unnamed one, unless it was after it in the list. */
static void interleave_strategic(const struct list_merge *merge, struct named_items *named, json_t *ordered)
{
    for (size_t i = 0; i < json_array_size(merge->items); i++) {
        if (map_get(&named->is_named, i))
            continue;
        while (named->next < named->positions.len &&
               (named->positions.at[named->next] < i || named->positions.at[named->next] >= merge->existing))
            append_next(merge, named, ordered);
        json_array_append(ordered, json_array_get(merge->items, i));
    }
}

/* A server-side apply walks the list, and puts named items in only where it meets the next one that the list
 * had already. */
static void interleave_applied(const struct list_merge *merge, struct named_items *named, json_t *ordered)
{
    size_t awaited = 0;
    for (size_t i = 0; i < merge->existing; i++) {
        while (awaited < named->positions.len && named->positions.at[awaited] >= merge->existing)
            awaited++;
        if (!map_get(&named->is_named, i))
            json_array_append(ordered, json_array_get(merge->items, i));
        else if (awaited < named->positions.len && named->positions.at[awaited] == i)
            for (awaited++; named->next < awaited;)
                append_next(merge, named, ordered);
    }
}

/* Return the items, with those that `order` names in its order.  The order of init containers affects a pod's
 * requests, and a JSON Patch refers to items by their position. */
static json_t *in_order(const struct list_merge *merge, const json_t *order)
{
    struct named_items named = { 0 };
    for (size_t i = 0; i < json_array_size(order); i++) {
        uint32_t position = find_item(merge, json_array_get(order, i));
        if (position != NONE && map_add(&named.is_named, position, 1) == 1)
            vec_push(named.positions, position);
    }
    json_t *ordered = json_array();
    (merge->type == PATCH_APPLY ? interleave_applied : interleave_strategic)(merge, &named, ordered);
    while (named.next < named.positions.len)
        append_next(merge, &named, ordered);
    map_release(&named.is_named);
    vec_release(named.positions);
    return ordered;
}

/* Return the list's items that the patch neither deletes nor replaces. */
static json_t *surviving_items(const struct list_merge *merge, const json_t *list, const json_t *changes)
{
    struct map deleted = { 0 };
    bool replaces = false;
    for (size_t i = 0; i < json_array_size(changes); i++) {
        const json_t *change = json_array_get(changes, i);
        replaces |= has_directive(change, "replace");
        if (has_directive(change, "delete"))
            map_set(&deleted, item_identity(merge->keys, merge->type, change), 1);
    }
    json_t *items = json_array();
    for (size_t i = 0; !replaces && i < json_array_size(list); i++)
        if (!map_get(&deleted, item_identity(merge->keys, merge->type, json_array_get(list, i))))
            json_array_append(items, json_array_get(list, i));
    map_release(&deleted);
    return items;
}

static json_t *merged_list(struct list_merge merge, const json_t *list, const json_t *changes,
                           const json_t *order)
{
    merge.items = surviving_items(&merge, list, changes);
    merge.existing = json_array_size(merge.items);
    merge.index = index_items(merge.keys, merge.type, merge.items);
    for (size_t i = 0; i < json_array_size(changes); i++) {
        json_t *change = json_array_get(changes, i);
        if (json_object_get(change, "$patch"))
            continue;
        uint32_t position = find_item(&merge, change);
        if (position == NONE)
            map_set_index(&merge.index, item_identity(merge.keys, merge.type, change),
                          json_array_size(merge.items));
        /* A list that is new or replaced is taken as it is, even if its items share a key. */
        if (position == NONE || merge.existing == 0) {
            position = (uint32_t)json_array_size(merge.items);
            json_array_append_new(merge.items, json_object());
        }
        merge_patch(json_array_get(merge.items, position), change, merge.type);
    }
    json_t *merged = merge.existing ? in_order(&merge, order ? order : changes) : json_incref(merge.items);
    json_decref(merge.items);
    map_release(&merge.index);
    return merged;
}

static void merge_list(json_t *target, const char *name, const json_t *patch, enum patch_type type)
{
    struct list_merge merge = { .keys = keys_of_list(name, type), .type = type };
    const json_t *changes = json_object_get(patch, name);
    struct text directive = { 0 };
    text_format(&directive, ELEMENT_ORDER "%s", name);
    const json_t *order = json_object_get(patch, text_string(&directive));
    text_release(&directive);
    /* An empty list would do nothing in a strategic merge patch, so its sender meant a JSON merge patch. */
    bool merges =
        json_array_size(changes) ? json_is_object(json_array_get(changes, 0)) : order || type == PATCH_APPLY;
    if (merge.keys && merges && (changes || json_object_get(target, name)))
        json_object_set_new(target, name, merged_list(merge, json_object_get(target, name), changes, order));
    else if (changes)
        json_object_set_new(target, name, json_deep_copy(changes));
}

static struct map set_of(const json_t *values)
{
    struct map set = { 0 };
    for (size_t i = 0; i < json_array_size(values); i++)
        map_set(&set, stored_digest("", "", json_array_get(values, i)), 1);
    return set;
}

static void delete_values(json_t *list, const json_t *values)
{
    struct map deleted = set_of(values);
    for (size_t i = json_array_size(list); i-- > 0;)
        if (map_get(&deleted, stored_digest("", "", json_array_get(list, i))))
            json_array_remove(list, i);
    map_release(&deleted);
}

static void retain_keys(json_t *target, const json_t *keys)
{
    json_t *retained = json_object();
    for (size_t i = 0; i < json_array_size(keys); i++) {
        const char *key = json_string_value(json_array_get(keys, i));
        if (key)
            json_object_set(retained, key, json_object_get(target, key));
    }
    json_object_clear(target);
    json_object_update(target, retained);
    json_decref(retained);
}

static void follow_directive(json_t *target, const char *directive, const json_t *patch, enum patch_type type)
{
    const json_t *argument = json_object_get(patch, directive);
    if (same(directive, RETAIN_KEYS))
        retain_keys(target, argument);
    else if (starts_with(directive, DELETE_FROM_LIST))
        delete_values(json_object_get(target, directive + strlen(DELETE_FROM_LIST)), argument);
    else if (starts_with(directive, ELEMENT_ORDER) &&
             !json_object_get(patch, directive + strlen(ELEMENT_ORDER)))
        merge_list(target, directive + strlen(ELEMENT_ORDER), patch, type);
}

void merge_patch(json_t *target, json_t *patch, enum patch_type type)
{
    const char *key;
    json_t *change;
    if (has_directive(patch, "replace"))
        json_object_clear(target);
    json_object_foreach(patch, key, change)
    {
        if (*key == '$') {
            follow_directive(target, key, patch, type);
        } else if (json_is_null(change) || has_directive(change, "delete")) {
            /* In an applied configuration, null gives up a field as leaving it out does. */
            if (type != PATCH_APPLY)
                json_object_del(target, key);
        } else if (json_is_array(change)) {
            merge_list(target, key, patch, type);
        } else if (json_is_object(change)) {
            if (!json_object_get(target, key) && json_object_get(change, "$patch"))
                continue; /* the API server finds nothing to replace, and adds nothing */
            if (!json_is_object(json_object_get(target, key)) ||
                (type == PATCH_APPLY && is_atomic_object(key)))
                json_object_set_new(target, key, json_object());
            merge_patch(json_object_get(target, key), change, type);
        } else {
            json_object_set(target, key, change);
        }
    }
}
