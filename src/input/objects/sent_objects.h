/* sent_objects.h - the object that reaches a cluster when a manifest is applied to it
 *
 * kubectl merges the manifest with the live object, Helm and Argo CD run hooks at times of their own, and
 * KEDA turns a ScaledObject into a HorizontalPodAutoscaler.  All this depends on fields that a trace does not
 * keep, so it is settled while the files are read.  A manifest is compared only with the objects read before
 * it. */
#ifndef INPUT_OBJECTS_SENT_OBJECTS_H
#define INPUT_OBJECTS_SENT_OBJECTS_H

#include "input/objects/reader.h"

struct sent_object {
    struct value object;   /* absent if nothing is sent */
    const char *refusal;   /* the API server's reason and the cure, or NULL */
    bool recreates;        /* the live object is deleted first */
    struct parser *parser; /* owns `object` if it differs from the manifest; the caller destroys it */
};

/* Remember a snapshot's workload, for the manifests that follow. */
void remember_live_workload(struct applying *applying, enum kind kind, struct value object);

/* `namespace` is for a manifest that states none, and may be NULL.  Errors go to the reader's decoder. */
struct sent_object object_to_send(struct reader *reader, struct value manifest, const char *kind_text,
                                  const char *namespace);

#endif
