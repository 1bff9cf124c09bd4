/* applying.h - what the reader needs so that manifests act on a cluster as `kubectl apply` does
 *
 * A change is the manifests that are given apart from the cluster, as with `podsim fit -f`.  Their writes
 * have APPLYING_CLIENT as their client.  history/applied_manifests.h says what becomes of them. */
#ifndef INPUT_OBJECTS_APPLYING_H
#define INPUT_OBJECTS_APPLYING_H

#include "decode/decode.h"
#include "model/trace.h"

#define APPLYING_CLIENT "kubectl"

/* Marks a manifest that states only some fields: see history/manifest_patches.h. */
#define PATCH_ANNOTATION "podsim/patch"

/* The cure for a change to an immutable field. */
#define DELETE_FIRST "; delete the object first, or give it a new name"

enum apply_effect {
    APPLY_CREATED,
    APPLY_UNCHANGED,
    APPLY_CONFIGURED, /* the object changes, and its pod template does not */
    APPLY_NEW_TEMPLATE,
    APPLY_REFUSED,
};

/* What became of one object of a change.  The pointers last as long as the trace. */
struct applied_manifest {
    const struct write *write; /* merged with the live object */
    const struct write *live;  /* the object that it was applied to, or NULL */
    enum apply_effect effect;
    const char *refusal; /* for APPLY_REFUSED: the API server's reason, and the cure */
};

typedef VEC(struct applied_manifest) applied_manifests;

/* A zeroed struct is empty and ready. */
struct applying {
    uint64_t first_position;   /* the id of the change's first write, or 0 if no change is being read */
    uint64_t last_position;    /* that of its last, once it has been read; or else 0 */
    const char *namespace;     /* for the change's objects that state none, or NULL */
    struct map templates;      /* a template's other digests, by its `revision` */
    struct map live_workloads; /* for sent_objects.c */
    bool follows_snapshot;     /* an object of a snapshot has been read */
    struct arena arena;
    applied_manifests *outcomes; /* where to list what became of the change, or NULL */
};

static inline bool write_is_applied(const struct write *write)
{
    return write->source == SOURCE_MANIFEST && write->client;
}

/* Remember the pod template of a workload that has just been captured. */
void applying_add_template(struct applying *applying, const struct trace *trace, const struct write *write,
                           struct value template);

/* Once all is read: give a manifest the revision of its object's other versions, if the API server would
 * store the same pod template for both.  Such a manifest starts no rollout. */
void applying_match_templates(const struct applying *applying, struct trace *trace);

void applying_release(struct applying *applying);

#endif
