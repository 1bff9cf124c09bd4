/* write.h - one change to one object, in a compact form
 *
 * Every reader turns its format into writes, and a trace file stores the writes unchanged.  The history is
 * therefore built in the same way from any mix of inputs.  A write only states facts; later stages interpret
 * them. */
#ifndef MODEL_WRITE_H
#define MODEL_WRITE_H

#include "base/duration.h"
#include "base/symbols.h"
#include "model/kind.h"
#include "model/release.h"

/* These enums are append only: trace files store their numbers. */

enum source {
    SOURCE_LOG,      /* times count from 1970 */
    SOURCE_SNAPSHOT, /* output of `kubectl get`; times count from 1970 */
    SOURCE_MANIFEST, /* times count from the trace's start */
    SOURCES
};

enum verb {
    VERB_CREATE,
    VERB_UPDATE,
    VERB_DELETE,
    VERB_BIND,
    VERB_EVICT,
    VERB_SCALE,
    VERB_DRAIN,
    VERB_DELETE_MATCHING, /* a deletecollection request; `labels` and `body` are its selectors, as text */
    VERBS
};

enum phase { PHASE_UNKNOWN, PHASE_PENDING, PHASE_RUNNING, PHASE_SUCCEEDED, PHASE_FAILED, PHASES };

/* A pod's Ready condition. */
enum ready_condition { READINESS_UNKNOWN, READINESS_TRUE, READINESS_FALSE, READINESSES };

enum write_flag {
    WRITE_WHOLE = 1,       /* the write has the whole object, not just a name or a patch */
    WRITE_GONE = 2,        /* the object no longer exists after the write */
    WRITE_REFUSAL = 4,     /* a scheduler reports a failed attempt */
    WRITE_PREEMPTED = 8,   /* the pod is marked as a victim of preemption */
    WRITE_NODE_LOST = 16,  /* the taint manager or the pod garbage collector has marked the pod */
    WRITE_ORPHANS = 32,    /* a deletion that leaves dependents alone */
    WRITE_UNNAMED = 64,    /* a pod is created without a name: `name` is its generateName, or empty */
    WRITE_NEW_PHASE = 128, /* the write is the patch that set the pod's phase */
};

struct write {
    usec time;        /* when the write took effect */
    usec received;    /* when the request arrived; sorting by this puts causes before effects */
    uint64_t id;      /* a hash of the audit ID, a snapshot's resource version, or a manifest's position */
    uint64_t uid;     /* a hash of the object's UID, or 0 */
    uint64_t version; /* the object's resource version, or 0 */
    uint8_t source, verb, kind, phase, flags, stored_code;
    uint8_t readiness,
        restarted;    /* a pod's enum ready_condition, and whether one of its containers has restarted */
    int32_t replicas; /* for VERB_SCALE */
    int32_t status_replicas; /* the pods that a snapshot's workload has by its status, or 0 */
    /* The version of a Node's kubelet, of the kube-scheduler that made the write, or of the one that the pod
     * runs. */
    kube_version release;

    /* stored_code and stored_kind are `kind` as a trace file stores it.  Only trace_file.c uses them. */
    sym stored_kind;
    sym namespace, name;
    /* The object's controller.  A kind outside the core API groups is written "Kind.group". */
    sym owner_kind, owner_name;
    sym client; /* "user program/component" */
    sym labels, annotations, body;
    sym patch; /* the requested change as JSON, if the whole object is missing or is a node */

    /* These describe a pod, or a workload's pod template. */
    sym pod_labels, pod_annotations, pod_spec;
    uint64_t revision; /* a hash of the whole template, dropped fields included */
    usec duration;     /* the run time that an annotation gives, or NEVER */

    /* A pod's status. */
    sym node, nominated; /* for a Kueue Workload, `nominated` is the UID of its preemptor */
    sym message;         /* the scheduler's message, while the pod is unschedulable */
    sym reason; /* the kubelet's reason for not running the pod; or that of a workload's ReplicaFailure */

    /* The times that the object itself states, in whole seconds, or NEVER if absent.  A manifest states only
     * podsim/until.  A batch trace states a job's recorded start and end.  For a snapshot's object
     * other than a pod, `finished` is the latest time in its conditions. */
    usec created, scheduled, started, finished, deleted;
    usec readiness_changed;
};

/* Whether `write` is a deletion by podsim/until that no longer applies, because a later manifest, `current`,
 * has replaced the object and has a different podsim/until. */
static inline bool write_is_superseded(const struct write *write, const struct write *current)
{
    return write->source == SOURCE_MANIFEST && write->verb == VERB_DELETE && current &&
           current->source == SOURCE_MANIFEST && current->deleted != NEVER && current->deleted != write->time;
}

/* The latest time that the object states, or 0. */
static inline usec write_latest_stated(const struct write *write)
{
    const usec times[] = { write->created,  write->scheduled, write->started,
                           write->finished, write->deleted,   write->readiness_changed };
    usec latest = 0;
    for (size_t i = 0; i < ARRAY_LEN(times); i++)
        if (times[i] != NEVER)
            latest = MAX(latest, times[i]);
    return latest;
}

/* A write with no times in it. */
static inline struct write write_blank(enum source source)
{
    return (struct write){ .source = (uint8_t)source,
                           .duration = NEVER,
                           .created = NEVER,
                           .scheduled = NEVER,
                           .started = NEVER,
                           .finished = NEVER,
                           .deleted = NEVER,
                           .readiness_changed = NEVER };
}

static inline struct write write_of_kind(enum kind kind, enum source source)
{
    struct write write = write_blank(source);
    write.kind = (uint8_t)kind;
    return write;
}

#endif
