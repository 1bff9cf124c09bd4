/* prefault.h - fault in memory pages on another thread, before they are first used
 *
 * The kernel's clearing of new pages takes a tenth of a large run, and more in a virtual machine.
 * Prefaulting changes no content, so the array's owner may fill it meanwhile, and even reallocate it. */
#ifndef BASE_PREFAULT_H
#define BASE_PREFAULT_H

#include <stddef.h>

/* Start prefaulting an array, from its beginning.  Return NULL if it is too small to be worth a thread. */
struct prefault *prefault_start(const void *array, size_t bytes);

void prefault_stop(struct prefault *prefault); /* accepts NULL */

#endif
