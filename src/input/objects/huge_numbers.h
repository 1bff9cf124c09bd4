/* huge_numbers.h - captures an object from a log, even if a number in it is beyond podsim's limits
 *
 * A manifest with such a number is refused, because its author can correct it.  A log shows what an API
 * server accepted, so podsim takes a very large number that it can hold instead. */
#ifndef INPUT_OBJECTS_HUGE_NUMBERS_H
#define INPUT_OBJECTS_HUGE_NUMBERS_H

#include "input/objects/reader.h"

/* What stands for a number of replicas above MOST_REPLICAS: the most pods that Kubernetes supports in a
 * cluster. */
enum { REDUCED_REPLICAS = 150000 };

/* Like capture_object.  An object whose numbers had to be reduced is counted in `notes`. */
int capture_logged_object(struct reader *reader, struct write *write, struct value object,
                          struct notes *notes);

#endif
