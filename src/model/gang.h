/* gang.h - pods that are queued, admitted and placed together, whichever batch system groups them
 *
 * Every pod belongs to exactly one gang.  If the input declares no gang, a workload is a plain gang with a
 * minimum of one pod, and so is a pod without an owner.  Gangs do not change once the demand is built. */
#ifndef MODEL_GANG_H
#define MODEL_GANG_H

#include "model/kueue_terms.h"
#include "model/shape.h"
#include "model/volcano_terms.h"

enum gang_source {
    GANG_PLAIN,
    GANG_ANNOTATED, /* by podsim/gang-minimum */
    GANG_VOLCANO_JOB,
    GANG_VOLCANO_GROUP,
    GANG_COSCHEDULING,
    GANG_KOORDINATOR,
    GANG_KUEUE,
    GANG_YUNIKORN,
    GANG_NATIVE, /* Kubernetes' own, of scheduling.k8s.io */
};

/* Which members Koordinator counts towards a gang's minimum.  In the order of MATCH_POLICIES. */
enum match_policy { MATCH_UNSTATED, MATCH_ONCE_SATISFIED, MATCH_WAITING_AND_RUNNING, MATCH_ONLY_WAITING };
#define MATCH_POLICIES "once-satisfied waiting-and-running only-waiting"

/* The members of a gang that have the same role and the same requests. */
struct gang_part {
    sym role;                  /* a Volcano task or a YuniKorn task group; or empty */
    const struct shape *shape; /* the shape of one of these members */
    int32_t count;             /* how many of these members exist at one time */
    int32_t role_minimum;      /* the minimum for all parts with this role; 0 if none is stated */
    int32_t priority;          /* volcano.sh/task-priority, else the shape's */
    bool preemptable;          /* volcano.sh/preemptable */
    struct topology_request topology;
};

struct gang {
    enum gang_source source;
    sym namespace, name;
    sym queue;         /* the queue's name in the gang's own batch system, or empty */
    bool local_queue;  /* `queue` names a LocalQueue, so Kueue manages the gang */
    uint32_t workload; /* the gang's first workload, or NONE for a pod without an owner */
    bool batch;        /* the gang is a job with finite work, not a service or a single pod */
    bool independent;  /* a recording shows that its pods did not wait for one another */
    int32_t size;      /* how many pods exist at one time: the sum of the parts' counts */
    int32_t minimum;   /* as declared; a run may require more, as in struct run_gang */
    int32_t priority;
    usec submitted;
    struct volcano_terms volcano;
    SPAN(struct gang_part) parts;
    amounts min_resources; /* from the PodGroup, or as Volcano's controller would compute them; or empty */

    /* Only Kubernetes' own gangs have these. */
    sym topology_key;           /* the members' nodes must share a value of this label; or empty */
    bool is_preempted_whole;    /* preempting one member preempts them all */
    bool has_priority_conflict; /* a member's priority differs from the PodGroup's */

    /* Each of these times is NEVER if the input does not state it. */
    usec timeout;  /* how long the gang may wait for all its members */
    usec sla;      /* Volcano's sla-waiting-time */
    usec estimate; /* the user's estimate of the run time: a time limit or a deadline */
    struct kueue_terms kueue;

    /* Only Koordinator's scheduler reads these. */
    enum match_policy match_policy;
    SPAN(uint32_t) gang_group; /* the gangs that start together, this one among them; or empty */
    sym absent_from_group;     /* the NAMESPACE/NAME of a gang of that group that the input lacks; or empty */
};

/* The gang that a pod belongs to, and its part within that gang. */
struct membership {
    uint32_t gang, part;
};

/* Whether the gang's own batch system creates its pods only after admitting the gang. */
static inline bool gang_awaits_admission(const struct gang *gang)
{
    return gang->source == GANG_VOLCANO_JOB || gang->local_queue;
}

/* Choose `count` members: to meet each role's minimum first, and in order of descending priority.  Return how
 * many of each part are chosen, in an array that the caller frees. */
int32_t *gang_choose_members(const struct gang *gang, int32_t count);

/* Add the requests of those `count` members to `sums`, which is indexed by resource. */
void gang_add_requests(const struct gang *gang, int32_t count, double *sums);

#endif
