/* places.h - where each manifest stood, for mistakes that show only once every file is read
 *
 * A trace file keeps no places.  A zeroed list is empty and ready. */
#ifndef INPUT_OBJECTS_PLACES_H
#define INPUT_OBJECTS_PLACES_H

#include "base/arena.h"
#include "model/write.h"

struct place {
    const char *file;
    size_t line;
    uint64_t first, last; /* the ids of the writes that it made */
};

struct places {
    VEC(struct place) list; /* in order of ids */
    struct arena names;
};

/* Its ids must follow those of the last.  The file's name is copied. */
void places_add(struct places *places, struct place place);

/* NULL if the write is NULL, or did not come from a manifest's text. */
const struct place *places_find(const struct places *places, const struct write *write);

void places_release(struct places *places);

#endif
