/* unknown_kinds.h - objects that may make pods which podsim cannot work out
 *
 * An object of an unknown kind may make pods if it holds a pod template, resource requests or a queue's
 * label.  Each such object is counted as an omission, unless the input already shows its pods. */
#ifndef INPUT_OBJECTS_UNKNOWN_KINDS_H
#define INPUT_OBJECTS_UNKNOWN_KINDS_H
#include "decode/decode.h"
#include "model/trace.h"

struct unknown_object {
    char *kind, *namespace, *name; /* `namespace` is empty if the object states none */
    uint64_t owner;                /* a key for its controller, or 0 */
    bool live;                     /* it was read from a cluster, so its operator has seen it */
    uint64_t position;             /* of its entry among the custom objects, or 0 */
    char *reason; /* why its pods are left out although its kind has a description, or NULL */
};
typedef VEC(struct unknown_object) unknown_objects;

/* Remember the object and return true if it may make pods. */
bool unknown_objects_add(unknown_objects *list, struct value object, const char *kind);

/* Remember an object whose description cannot be applied.  `reason` follows "objects of kind KIND". */
void unknown_objects_add_with_reason(unknown_objects *list, struct value object, const char *kind,
                                     const char *reason);

/* Forget the objects whose positions are keys of the map. */
void unknown_objects_forget(unknown_objects *list, const struct map *positions);

/* Forget all but the first `count`. */
void unknown_objects_keep(unknown_objects *list, size_t count);
void unknown_objects_release(unknown_objects *list);

/* Count the omissions, once every file has been read. */
void note_unshown_pods(struct trace *trace, const unknown_objects *unknown);

/* Count one object as an omission.  `why` follows "objects of kind KIND". */
void note_unknown_workload(struct notes *notes, const char *kind, const char *name, const char *why);

/* Count an object that makes no pods.  A bundle has hundreds of kinds, so they share one note. */
void note_unneeded_kind(struct notes *notes, const char *kind, const char *name, bool in_bundle);

bool holds_template_or_requests(struct value value);

/* Whether the object's status says that its work is over. */
bool object_has_finished(struct value object);

#endif
