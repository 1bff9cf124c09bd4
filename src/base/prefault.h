/* prefault.h - have the system provide memory on another thread, ahead of its first use
 *
 * Clearing fresh pages is a tenth of a large run, and more in a virtual machine.  No content is changed, so
 * the owner may fill the arrays meanwhile, and even move them. */
#ifndef BASE_PREFAULT_H
#define BASE_PREFAULT_H

#include "base/vec.h"

struct extent {
    const void *start;
    size_t bytes;
};
typedef VEC(struct extent) extents;

/* All that a VEC has reserved. */
#define vec_extent(v) ((struct extent){ (v).at, (v).cap * vec_item_size(v) })

/* Takes over `arrays`, and works through them side by side.  NULL if they are too small to be worth a thread.
 */
struct prefault *prefault_start(extents arrays);

void prefault_stop(struct prefault *prefault); /* accepts NULL */

#endif
