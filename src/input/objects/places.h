/* places.h - the file and line of each manifest, for mistakes that are found only after all files are read
 *
 * A trace file does not store places.  A zeroed list is empty and ready. */
#ifndef INPUT_OBJECTS_PLACES_H
#define INPUT_OBJECTS_PLACES_H

#include "base/arena.h"
#include "model/write.h"

struct place {
    const char *file;
    size_t line;
    uint64_t first, last; /* the range of ids of the writes made from the manifest */
};

struct places {
    VEC(struct place) list; /* in order of ids */
    struct arena names;
};

/* The place's ids must be higher than those of all earlier places.  The file's name is copied. */
void places_add(struct places *places, struct place place);

/* NULL if the write is NULL, or did not come from a manifest's text. */
const struct place *places_find(const struct places *places, const struct write *write);

void places_release(struct places *places);

#endif
