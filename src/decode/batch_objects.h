/* batch_objects.h - what the batch systems' objects, labels and annotations say about gangs */
#ifndef DECODE_BATCH_OBJECTS_H
#define DECODE_BATCH_OBJECTS_H

#include "decode/decode.h"
#include "model/trace.h"

/* What the labels and annotations of a pod or a workload say.  Texts are empty where they say nothing. */
struct gang_tags {
    enum gang_source source; /* of `group` */
    sym group, role, queue;
    sym priority_class; /* Kueue's */
    sym task_groups;    /* YuniKorn's JSON */
    int32_t minimum;    /* or 0 */
    int32_t task_priority;
    bool has_task_priority, unpreemptable;
    bool local_queue; /* `queue` is Kueue's */
    bool placeholder;
    const char *unmodelled;      /* something that it asks for, or NULL */
    usec timeout, sla, estimate; /* or NEVER */
};

struct batch_objects {
    struct decoder *decoder;
    struct map latest;    /* by kind, namespace and name */
    struct map workloads; /* Kueue's, by the kind, namespace and name of the owner: the first version */
    struct map tags;      /* by labels and annotations */
    struct arena arena;
};

/* The trace's object versions must be folded already, and must not move afterwards. */
void batch_objects_init(struct batch_objects *objects, const struct trace *trace, struct decoder *decoder);
void batch_objects_release(struct batch_objects *objects);

/* Each is NULL if the input has none. */
const struct version *batch_object(const struct batch_objects *objects, enum kind kind, sym namespace,
                                   sym name);
const struct version *kueue_workload_of(const struct batch_objects *objects, sym kind, sym namespace,
                                        sym name);

/* It lasts until `objects` is released.  Values of the decoder's parser do not survive the call. */
const struct gang_tags *gang_tags_of(struct batch_objects *objects, sym labels, sym annotations);

/* A Volcano Job's minAvailable and the sum of its replicas, with the webhook's defaults. */
int32_t volcano_task_minimum(struct value task);
int64_t volcano_job_minimum(struct value spec);
int64_t volcano_job_size(struct value spec);

#endif
