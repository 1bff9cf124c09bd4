/* gang.h - pods that are queued, admitted and placed together, whichever system named them so
 *
 * Every pod belongs to exactly one gang.  Where the input declares none, a workload is a plain gang with a
 * minimum of one, and so is a pod without an owner.  Everything here is immutable once distilled. */
#ifndef MODEL_GANG_H
#define MODEL_GANG_H

#include "model/shape.h"

enum gang_source {
    GANG_PLAIN,
    GANG_ANNOTATED, /* by podsim/gang-minimum */
    GANG_VOLCANO_JOB,
    GANG_VOLCANO_GROUP,
    GANG_COSCHEDULING,
    GANG_KUEUE,
    GANG_YUNIKORN,
};

/* The members that have one role and ask for the same. */
struct gang_part {
    sym role;                  /* a Volcano task or a YuniKorn task group; or empty */
    const struct shape *shape; /* of one of them */
    int32_t count;             /* at one time */
    int32_t role_minimum;      /* of the whole role, which may have several parts; 0 if none is stated */
    int32_t priority;          /* volcano.sh/task-priority, else the shape's */
    bool preemptable;          /* volcano.sh/preemptable */
};

struct gang {
    enum gang_source source;
    sym namespace, name;
    sym queue;         /* as its source names it; empty if it names none */
    bool local_queue;  /* that name is of a LocalQueue: Kueue manages it */
    uint32_t workload; /* its first, or NONE for a lone pod */
    bool batch;        /* it is a job: finite work, and not a service or a lone pod */
    bool independent;  /* a recording shows that its pods did not wait for one another */
    int32_t size;      /* its pods at one time: the sum of the parts */
    int32_t minimum;   /* as declared; a run may ask for more: see struct run_gang */
    int32_t priority;
    usec submitted;
    SPAN(struct gang_part) parts;
    amounts min_resources; /* as its PodGroup states them, or Volcano's controller would; else empty */

    /* Each is NEVER where nothing is stated. */
    usec timeout;  /* for its members to assemble */
    usec sla;      /* Volcano's sla-waiting-time */
    usec estimate; /* of its run time, by its user: a time limit or a deadline */
};

/* Where a pod belongs. */
struct membership {
    uint32_t gang, part;
};

/* Whether, in its own system, its pods are made only once it is admitted. */
static inline bool gang_awaits_admission(const struct gang *gang)
{
    return gang->source == GANG_VOLCANO_JOB || gang->local_queue;
}

/* Add to `sums`, by resource, the requests of `count` members: each role's minimum first, and higher
 * priorities before lower. */
void gang_add_requests(const struct gang *gang, int32_t count, double *sums);

#endif
