/* custom_object_list.h - the reader's state for custom_objects.h */
#ifndef INPUT_OBJECTS_OPERATORS_CUSTOM_OBJECT_LIST_H
#define INPUT_OBJECTS_OPERATORS_CUSTOM_OBJECT_LIST_H

#include "base/arena.h"
#include "input/objects/operators/descriptions.h"
#include "model/write.h"

/* An object from a manifest or a snapshot, or one event about an object in a log. */
struct custom_object {
    const char *kind; /* for an event: the resource */
    const char *group;
    const char *text;  /* the object as JSON, without its status; NULL for an event that lacks it */
    uint64_t position; /* the first of the ids that are reserved for its writes; 0 for an event */
    usec latest;       /* the latest time in its conditions, or 0 */
    enum phase phase;
    bool may_make_pods; /* it is among the reader's unknown objects */
    bool is_in_bundle;
};

/* A zeroed struct is empty and ready. */
struct custom_objects {
    struct descriptions descriptions;
    VEC(struct custom_object) list;
    struct arena arena;
    struct map texts;   /* a cache of the texts in the arena, by hash */
    struct map by_name; /* the first object of each kind, namespace and name */
    struct map changed; /* those of `by_name` that the input also shows with another spec */
    /* The same two for the trace's Deployments, once one has been looked up. */
    struct map deployments, changed_deployments;
    bool has_deployments;
};

#endif
