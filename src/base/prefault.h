/* prefault.h - fault in memory pages on another thread, before they are first used
 *
 * The kernel's clearing of new pages takes a tenth of a large run, and more in a virtual machine.
 * Prefaulting changes no content, so the arrays' owner may fill them meanwhile, and even reallocate them. */
#ifndef BASE_PREFAULT_H
#define BASE_PREFAULT_H

#include "base/vec.h"

struct extent {
    const void *start;
    size_t bytes;
};
typedef VEC(struct extent) extents;

/* All the memory that a VEC has reserved. */
#define vec_extent(v) ((struct extent){ (v).at, (v).cap * vec_item_size(v) })

/* Take ownership of the list `arrays`, and start prefaulting all the arrays, a slice of each in turn.  Return
 * NULL if they are too small to be worth a thread. */
struct prefault *prefault_start(extents arrays);

void prefault_stop(struct prefault *prefault); /* accepts NULL */

#endif
