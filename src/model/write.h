/* write.h - one change to one object, as compact as the input allows
 *
 * Every reader turns its format into writes, and a trace file stores them as they are, so any mix of inputs
 * folds into history in one way.  A write states facts; what they mean is decided later. */
#ifndef MODEL_WRITE_H
#define MODEL_WRITE_H

#include "base/duration.h"
#include "base/symbols.h"

/* These enums are append only: trace files store their numbers. */

enum source {
    SOURCE_LOG,       /* times count from 1970 */
    SOURCE_INVENTORY, /* found by `kubectl get`; times count from 1970 */
    SOURCE_MANIFEST,  /* times count from the trace's start */
    SOURCES
};

enum verb { VERB_CREATE, VERB_UPDATE, VERB_DELETE, VERB_BIND, VERB_EVICT, VERB_SCALE, VERB_DRAIN, VERBS };

enum phase { PHASE_UNKNOWN, PHASE_PENDING, PHASE_RUNNING, PHASE_SUCCEEDED, PHASE_FAILED, PHASES };

enum write_flag {
    WRITE_WHOLE = 1,      /* it carries the whole object, not just a name or a patch */
    WRITE_GONE = 2,       /* the object no longer exists after it */
    WRITE_REFUSAL = 4,    /* a scheduler reports a failed attempt */
    WRITE_PREEMPTED = 8,  /* the pod is marked as a scheduler's victim */
    WRITE_NODE_LOST = 16, /* the pod is marked by the taint manager or the pod collector */
    WRITE_ORPHANS = 32,   /* a deletion that leaves dependents alone */
};

struct write {
    usec time;     /* when it took effect */
    usec received; /* when it was asked for, which puts causes before effects */
    uint64_t id;   /* a hash of the audit id; an inventory's resource version; a manifest's position */
    uint64_t uid;  /* a hash of the object's UID, or 0 */
    uint8_t source, verb, kind, phase, flags;
    int32_t replicas; /* of VERB_SCALE */

    sym type; /* of KIND_OTHER, written as an owner_kind is */
    sym namespace, name;
    sym owner_kind, owner_name; /* its controller; a kind outside the core groups is "Kind.group" */
    sym client;                 /* "user program/component" */
    sym labels, annotations, body;

    /* A pod, or a workload's template. */
    sym pod_labels, pod_annotations, pod_spec;
    uint64_t revision; /* a hash of the whole template, dropped fields included */
    usec duration;     /* from an annotation, or NEVER */

    /* A pod's status. */
    sym node, nominated;
    sym message; /* the scheduler's, while it is refused */
    sym reason;  /* the kubelet's, for not running it */

    /* Times stated in the object itself, in whole seconds; NEVER where absent.  A manifest states only
     * podsim/until. */
    usec created, scheduled, started, finished, deleted;
};

/* Whether a scenario's podsim/until gives way to that of the version which has replaced its object. */
static inline bool write_is_superseded(const struct write *write, const struct write *current)
{
    return write->source == SOURCE_MANIFEST && write->verb == VERB_DELETE && current &&
           current->source == SOURCE_MANIFEST && current->deleted != NEVER && current->deleted != write->time;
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

#endif
