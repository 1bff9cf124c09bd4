#include "input/objects/places.h"

#include "base/text.h"

void places_add(struct places *places, struct place place)
{
    const char *earlier = places->list.len ? vec_last(places->list).file : "";
    place.file =
        same(earlier, place.file) ? earlier : arena_copy(&places->names, place.file, strlen(place.file));
    vec_push(places->list, place);
}

static int compare_id(const void *key, const void *item)
{
    uint64_t id = *(const uint64_t *)key;
    const struct place *place = item;
    return (id > place->last) - (id < place->first);
}

const struct place *places_find(const struct places *places, const struct write *write)
{
    if (!write || write->source != SOURCE_MANIFEST || places->list.len == 0)
        return NULL;
    return bsearch(&write->id, places->list.at, places->list.len, sizeof *places->list.at, compare_id);
}

void places_release(struct places *places)
{
    vec_release(places->list);
    arena_release(&places->names);
}
