/* unknown_kinds.h - objects that may make pods which podsim cannot work out
 *
 * An object of an unknown kind may make pods if it holds a pod template, resource requests or a queue's
 * label. So may a CronJob that has not created a Job, and a ReplicationController.  Each such object is
 * counted as an omission, unless the input already shows its pods. */
#ifndef INPUT_OBJECTS_UNKNOWN_KINDS_H
#define INPUT_OBJECTS_UNKNOWN_KINDS_H
#include "decode/decode.h"
#include "model/trace.h"

struct unknown_object {
    char *kind, *namespace, *name; /* `namespace` is empty if the object states none */
    uint64_t owner;                /* a key for its controller, or 0 */
    bool live;                     /* it was read from a cluster, so its operator has seen it */
};
typedef VEC(struct unknown_object) unknown_objects;

/* Remember the object and return true if it may make pods. */
bool unknown_objects_add(unknown_objects *list, struct value object, const char *kind);

/* Forget all but the first `count`. */
void unknown_objects_keep(unknown_objects *list, size_t count);
void unknown_objects_release(unknown_objects *list);

/* Count the omissions, once every file has been read. */
void note_unshown_pods(struct trace *trace, struct decoder *decoder, const unknown_objects *unknown);

/* Count one object as an omission.  `why` follows "objects of kind KIND". */
void note_unknown_workload(struct notes *notes, const char *kind, const char *name, const char *why);

#define CRON_JOB_NOT_FIRED "create no Job in this input, so their pods are left out; add one of their Jobs"

#endif
