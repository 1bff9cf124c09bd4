/* custom_objects.h - keeps the objects of custom kinds until every file has been read
 *
 * An object's description, or another object that it refers to, may come in a later file.  So each is kept in
 * memory as it was written, and only the listed fields of its converted form reach the trace.
 *
 * Every function here that returns an int returns 0, or -1 with the decoder's error set. */
#ifndef INPUT_OBJECTS_OPERATORS_CUSTOM_OBJECTS_H
#define INPUT_OBJECTS_OPERATORS_CUSTOM_OBJECTS_H

#include "input/objects/reader.h"

/* Whether Kubernetes itself does not define the API group. */
bool group_is_custom(const char *group);

/* Keep an object from a manifest or a snapshot.  Return false if no description could need it. */
bool custom_objects_add(struct reader *reader, struct value object, const char *kind);

/* Keep an event.  `write` has its verb, times and names, and `object` may be absent. */
void custom_objects_add_event(struct reader *reader, struct write write, const char *resource,
                              const char *group, struct value object);

/* Turn the described objects into writes, and count the others.  Call this once, after the files' clocks are
 * aligned. */
int custom_objects_convert(struct reader *reader);

void custom_objects_release(struct custom_objects *objects);

/* A key for `by_name`.  The namespace is empty if the object states none. */
uint64_t custom_object_key(const char *kind, const char *namespace, const char *name);

#endif
