/* patch.h - applies Kubernetes patches to the fields that podsim keeps of an object
 *
 * An audit log does not record a patch's type, so podsim goes by the patch's form: see patch_keep.c.  It then
 * applies a JSON Patch, a JSON merge patch, a strategic merge patch or a server-side apply as the API server
 * would.  Of the fields that podsim drops it keeps only a digest, which tells whether a pod template has
 * changed. */
#ifndef INPUT_OBJECTS_PATCH_H
#define INPUT_OBJECTS_PATCH_H

#include "input/objects/reader.h"

struct patch_request {
    struct value body;
    const char *subresource;
    const char *field_manager; /* from the URI's query, or empty */
    const char *agent;
};

bool patch_is_server_side_apply(const struct patch_request *request);

/* Store in the write the part of the patch that changes fields which podsim keeps.  If the patch can change
 * nothing that matters, store nothing.  Capture the whole object first, if the log has it. */
void patch_keep(struct decoder *decoder, struct write *write, const struct patch_request *request);

struct field_manager {
    uint64_t name;    /* a digest */
    uint64_t dropped; /* a digest of the dropped fields in the template that it last applied */
    struct map owned; /* by path */
};

/* Who owns an object's fields: see patch_managers.c. */
struct managed_fields {
    VEC(struct field_manager) appliers;
    struct map updated; /* the fields that writes other than server-side applies own */
    struct map values;  /* a digest of each field's value */
};

/* What one object's earlier writes mean for its next patch.  A zeroed one is empty and ready. */
struct patch_history {
    struct managed_fields managed;
    /* A template that returns to an earlier state gets its earlier revision again, as in a rollback. */
    struct map revisions;
    uint64_t revision;     /* the template's revision after the last patch */
    uint64_t dropped;      /* a digest of all that changed its dropped fields, except server-side applies */
    uint64_t last_dropped; /* the last of those changes */
};

/* Take note of a write that needs no patch_apply_next: a whole object, or a scaling.  `object` and `replicas`
 * are the state after it, as for patch_apply. */
void patch_history_add(struct patch_history *history, struct catalog *catalog, const struct write *write,
                       const struct write *object, int32_t replicas);
void patch_history_release(struct patch_history *history); /* leaves it empty and ready */

/* Apply the patch in `patch` to `object`, which must be a whole write.  `replicas` is the count to which a
 * workload has been scaled since `object` was written, or -1.  If the patch cannot be applied, return false
 * and leave the object unchanged.  patch_apply knows of no earlier write, and counts no guess. */
bool patch_apply(struct reader *reader, struct write *object, const struct write *patch, int32_t replicas);
bool patch_apply_next(struct reader *reader, struct patch_history *history, struct write *object,
                      const struct write *patch, int32_t replicas);

/* Roll `node`, a whole write, back to its probable state before the write `change`.  `change` need not have a
 * patch. */
void patch_undo(struct reader *reader, struct write *node, const struct write *change);

#endif
