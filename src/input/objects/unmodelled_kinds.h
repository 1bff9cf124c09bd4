/* unmodelled_kinds.h - kinds that make no pods, but change what a scheduler does in a way that podsim lacks
 */
#ifndef INPUT_OBJECTS_UNMODELLED_KINDS_H
#define INPUT_OBJECTS_UNMODELLED_KINDS_H

#include "base/notes.h"
#include "format/value.h"

/* If the object is of such a kind, count it and return true.  One that is in effect is an omission. */
bool note_unmodelled_kind(struct notes *notes, struct value object, const char *kind);

#define POLICY_AS_INPUT_NOTE                                                                                 \
    "policies were given as input, where they have no effect; give each with -p instead"

#endif
