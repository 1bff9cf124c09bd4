/* batch_objects.h - read gang settings from the objects, labels and annotations of batch systems */
#ifndef DECODE_BATCH_OBJECTS_H
#define DECODE_BATCH_OBJECTS_H

#include "decode/decode.h"
#include "model/trace.h"

/* The annotations under gang.scheduling.koordinator.sh/, other than the name. */
struct koordinator_tags {
    int32_t minimum;   /* 0 if it is not set */
    usec waiting_time; /* NEVER if it is not set */
    enum match_policy match_policy;
    sym groups; /* JSON */
    bool asks_for_topology;
};

/* The gang settings in the labels and annotations of a pod or a workload.  A string that is not set is
 * empty. */
struct gang_tags {
    enum gang_source source; /* the system whose label or annotation gave `group` */
    sym group, role, queue;
    sym priority_class; /* the name of a Kueue WorkloadPriorityClass */
    sym task_groups;    /* YuniKorn's task-groups annotation, which is JSON */
    int32_t minimum;    /* 0 if it is not set */
    int32_t task_priority;
    struct network_request network;
    bool has_task_priority, unpreemptable, states_preemptable;
    bool local_queue; /* `queue` names a Kueue LocalQueue */
    bool placeholder;
    struct topology_request topology;
    struct kueue_terms kueue;
    usec timeout, sla, estimate; /* NEVER if not set */
    struct koordinator_tags koordinator;
};

struct batch_objects {
    struct decoder *decoder;
    struct map latest;    /* each object's latest version, by kind, namespace and name */
    struct map workloads; /* each Kueue Workload's first version, by its owner's kind, namespace and name */
    struct map tags;      /* cached results of gang_tags_of, by labels and annotations */
    struct arena arena;
};

/* The trace's history must already hold its object versions, and they must not move in memory afterwards. */
void batch_objects_init(struct batch_objects *objects, const struct trace *trace, struct decoder *decoder);
void batch_objects_release(struct batch_objects *objects);

/* Both lookups return NULL if the input has no such object. */
const struct version *batch_object(const struct batch_objects *objects, enum kind kind, sym namespace,
                                   sym name);
const struct version *kueue_workload_of(const struct batch_objects *objects, sym kind, sym namespace,
                                        sym name);

/* The result is valid until `objects` is released.  The call invalidates values from the decoder's parser. */
const struct gang_tags *gang_tags_of(struct batch_objects *objects, sym labels, sym annotations);

/* The name of the task at that position of a Volcano Job's spec.tasks, with the webhook's default. */
sym volcano_task_name(struct decoder *decoder, struct value task, size_t position);

/* The minAvailable of a Volcano task or Job, and the Job's total replicas.  Missing fields get the defaults
 * that Volcano's admission webhook would set. */
int32_t volcano_task_minimum(struct value task);
int64_t volcano_job_minimum(struct value spec);
int64_t volcano_job_size(struct value spec);

#endif
