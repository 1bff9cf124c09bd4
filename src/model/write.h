/* write.h - one change to one object, as compact as the input allows
 *
 * Every reader turns its format into writes, and a trace file stores them as they are, so any mix of inputs
 * folds into history in one way.  A write states facts; what they mean is decided later. */
#ifndef MODEL_WRITE_H
#define MODEL_WRITE_H

#include "base/duration.h"
#include "base/symbols.h"
#include "model/kind.h"

/* These enums are append only: trace files store their numbers. */

enum source {
    SOURCE_LOG,      /* times count from 1970 */
    SOURCE_SNAPSHOT, /* found by `kubectl get`; times count from 1970 */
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
    VERB_DELETE_MATCHING, /* `labels` and `body` are its label and field selectors, as text */
    VERBS
};

enum phase { PHASE_UNKNOWN, PHASE_PENDING, PHASE_RUNNING, PHASE_SUCCEEDED, PHASE_FAILED, PHASES };

enum write_flag {
    WRITE_WHOLE = 1,       /* it carries the whole object, not just a name or a patch */
    WRITE_GONE = 2,        /* the object no longer exists after it */
    WRITE_REFUSAL = 4,     /* a scheduler reports a failed attempt */
    WRITE_PREEMPTED = 8,   /* the pod is marked as a scheduler's victim */
    WRITE_NODE_LOST = 16,  /* the pod is marked by the taint manager or the pod collector */
    WRITE_ORPHANS = 32,    /* a deletion that leaves dependents alone */
    WRITE_UNNAMED = 64,    /* a pod's creation with no name: `name` is its generateName, or empty */
    WRITE_NEW_PHASE = 128, /* it is the patch that set the pod's phase */
};

struct write {
    usec time;        /* when it took effect */
    usec received;    /* when it was asked for, which puts causes before effects */
    uint64_t id;      /* a hash of the audit id; an inventory's resource version; a manifest's position */
    uint64_t uid;     /* a hash of the object's UID, or 0 */
    uint64_t version; /* the object's resource version, or 0 */
    uint8_t source, verb, kind, phase, flags, stored_code;
    int32_t replicas; /* of VERB_SCALE */

    sym stored_kind; /* with stored_code, `kind` as a trace file has it; only trace_file.c uses these two */
    sym namespace, name;
    sym owner_kind, owner_name; /* its controller; a kind outside the core groups is "Kind.group" */
    sym client;                 /* "user program/component" */
    sym labels, annotations, body;
    sym patch; /* JSON: what was asked for, where the whole object is missing or is a node */

    /* A pod, or a workload's template. */
    sym pod_labels, pod_annotations, pod_spec;
    uint64_t revision; /* a hash of the whole template, dropped fields included */
    usec duration;     /* from an annotation, or NEVER */

    /* A pod's status. */
    sym node, nominated;
    sym message; /* the scheduler's, while it is refused */
    sym reason;  /* the kubelet's, for not running it */

    /* Times stated in the object itself, in whole seconds; NEVER where absent.  A manifest states only
     * podsim/until, and a batch trace its recorded start and end. */
    usec created, scheduled, started, finished, deleted;
};

/* Whether a scenario's podsim/until gives way to that of the version which has replaced its object. */
static inline bool write_is_superseded(const struct write *write, const struct write *current)
{
    return write->source == SOURCE_MANIFEST && write->verb == VERB_DELETE && current &&
           current->source == SOURCE_MANIFEST && current->deleted != NEVER && current->deleted != write->time;
}

/* The latest time that the object states, or 0. */
static inline usec write_latest_stated(const struct write *write)
{
    const usec times[] = { write->created, write->scheduled, write->started, write->finished,
                           write->deleted };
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
                           .deleted = NEVER };
}

static inline struct write write_of_kind(enum kind kind, enum source source)
{
    struct write write = write_blank(source);
    write.kind = (uint8_t)kind;
    return write;
}

#endif
