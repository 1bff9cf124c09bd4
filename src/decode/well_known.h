/* well_known.h - the names that Kubernetes and its common add-ons define, as opposed to those that users
 * choose
 *
 * Names are listed one by one.  A public domain proves nothing, because anyone can put a key of their own
 * under kubernetes.io. */
#ifndef DECODE_WELL_KNOWN_H
#define DECODE_WELL_KNOWN_H

#include <stdbool.h>

/* Whether the annotation affects scheduling.  A trace keeps no other. */
bool is_scheduling_annotation(const char *key);

/* Whether the text is such an annotation, or a well-known label, taint, resource, scheduler, class or kind.
 */
bool is_well_known(const char *text);

#endif
