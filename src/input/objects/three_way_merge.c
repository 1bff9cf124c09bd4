#include "input/objects/three_way_merge.h"

#include "input/objects/patch_internal.h"

/* keys_of_list knows only the lists that a trace keeps. */
static const struct list_keys *merge_keys(const char *name)
{
    static const struct list_keys dropped_lists[] = {
        { .lists = "env imagePullSecrets", .key = "name" },
        { .lists = "volumeMounts", .key = "mountPath" },
        { .lists = "volumeDevices", .key = "devicePath" },
        { .lists = "hostAliases", .key = "ip" },
    };
    for (size_t i = 0; i < ARRAY_LEN(dropped_lists); i++)
        if (is_one_of(name, dropped_lists[i].lists))
            return &dropped_lists[i];
    return keys_of_list(name, PATCH_STRATEGIC);
}

/* The items of a list, by item_identity. */
static struct map items_of(const struct list_keys *keys, const json_t *list)
{
    struct map items = { 0 };
    for (size_t i = json_array_size(list); i-- > 0;)
        map_set_pointer(&items, item_identity(keys, PATCH_STRATEGIC, json_array_get(list, i)),
                        json_array_get(list, i));
    return items;
}

/* An item keeps its place, so that a list which the manifest does not change comes out as it is. */
static void merge_items(const struct list_keys *keys, json_t *manifest, const json_t *last_applied,
                        const json_t *live)
{
    struct map stated = items_of(keys, manifest);
    struct map applied = items_of(keys, last_applied);
    for (size_t i = 0; i < json_array_size(live); i++) {
        json_t *item = json_array_get(live, i);
        uint64_t identity = item_identity(keys, PATCH_STRATEGIC, item);
        if (map_get(&stated, identity))
            three_way_merge(map_pointer(&stated, identity), map_pointer(&applied, identity), item);
        else if (!map_get(&applied, identity))
            json_array_insert_new(manifest, MIN(i, json_array_size(manifest)), json_deep_copy(item));
    }
    map_release(&stated);
    map_release(&applied);
}

void three_way_merge(json_t *manifest, const json_t *last_applied, json_t *live)
{
    const char *key;
    json_t *member;
    if (!json_is_object(manifest))
        return;
    json_object_foreach(live, key, member)
    {
        json_t *stated = json_object_get(manifest, key);
        const json_t *applied = json_object_get(last_applied, key);
        if (!stated && !applied)
            json_object_set_new(manifest, key, json_deep_copy(member));
        else if (json_is_array(stated) && merge_keys(key))
            merge_items(merge_keys(key), stated, applied, member);
        else
            three_way_merge(stated, applied, member);
    }
}
