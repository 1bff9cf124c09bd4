/* controller.h - the state of a running Kueue, and how its files call one another
 *
 * A job is a gang, under the same index.  It waits in a lane of its queue, is admitted, and may be evicted:
 * it then keeps its quota until its pods have gone, and waits again. */
#ifndef POLICY_KUEUE_CONTROLLER_H
#define POLICY_KUEUE_CONTROLLER_H

#include "base/bucket.h"
#include "base/heap.h"
#include "base/text.h"
#include "engine/gangs.h"
#include "policy/kueue/quota_usage.h"

enum job_phase {
    JOB_ABSENT,
    JOB_PENDING,
    JOB_ADMITTED,
    JOB_EVICTED,
    JOB_BACKING_OFF,
    JOB_PAUSED,   /* it keeps timing out, and is not tried again until something changes */
    JOB_INACTIVE, /* it will never be looked at again */
};

struct set_state {
    int32_t succeeded;
    struct flavor_choice flavors;
};

struct job {
    enum job_phase phase;
    uint32_t stamp;         /* of its live entries in heaps */
    uint32_t pending_class; /* while it is pending */
    uint32_t slot;          /* in its queue's `admitted` */
    int32_t priority;
    usec queued, admitted;
    usec due; /* when its admission or eviction takes effect, or its back-off ends */
    struct set_state *sets;
    charges usage;
    struct map variants;

    bool awaits_pods;
    enum removal evicted_for;
    uint32_t unplaced;    /* a pod that had no node at its last time-out, or NONE */
    int32_t running_then; /* how many did run */
    int32_t timeouts;
    /* Since the controller's `progress` had the value `counted_at`: */
    int32_t recent_timeouts, recent_preemptions;
    uint64_t counted_at;
};

/* Pending jobs that stand or fall with the first of them: a whole StrictFIFO queue, or those in a
 * BestEffortFIFO queue that have one priority and ask for the same.  A backlog thus costs one refusal for
 * each kind of job in it. */
struct pending_class {
    heap jobs;
    bool closed;                 /* set aside, until quota changes or a job joins it */
    uint32_t explained_head;     /* the last to be given a verdict as its first */
    index_vec unexplained;       /* those that have had no verdict on quota */
    size_t explained_as_blocked; /* how many of them have had one on blocked admission */
};

struct queue_state {
    heap heads; /* of its open lanes */
    index_vec closed;
    index_vec admitted; /* and evicted */
    uint32_t strict_class;
};

enum flavor_fit { FIT_NEVER, FIT_AFTER_WAITING, FIT_BY_PREEMPTION, FIT_BY_RECLAIM, FIT_NOW };

/* A queue's head in one cycle. */
struct cycle_entry {
    uint32_t job;
    enum flavor_fit fit;
    bool borrows;
    charges request;
    index_vec victims;
};

struct kueue {
    struct controller base;
    struct engine *engine;
    struct run *run;
    struct decoder decoder; /* into the run's catalog, from the first variant on */
    struct error decoding_error;
    struct map variant_specs; /* by the original spec and the flavors */
    const struct kueue_setup *setup;
    struct arena arena;
    struct quota_usage quota_usage;
    struct bucket bucket;
    struct job *jobs;
    struct queue_state *queues;
    struct cycle_entry *entries; /* room for one a queue */
    VEC(struct pending_class) pending_classes;
    struct map pending_class_by_key;

    bool wants_cycle;
    usec busy_until;
    heap timers;       /* a job's eviction taking effect, its time-out, or the end of its back-off */
    index_vec touched; /* jobs whose pods have started or gone since the last wake */
    index_vec unready, paused;
    uint64_t progress; /* counts the changes after which a retry could end differently */
};

/* The engine destroys it. */
struct controller *kueue_create(struct engine *engine, const struct kueue_setup *setup);

static inline const struct job_plan *plan_of(const struct kueue *kueue, uint32_t job)
{
    return &kueue->setup->plans[job];
}

static inline const struct cluster_queue *queue_of(const struct kueue *kueue, uint32_t job)
{
    return &kueue->setup->queues.at[plan_of(kueue, job)->queue];
}

/* The pods of a set that still need quota: those that have succeeded give theirs back. */
static inline int32_t pods_to_run(const struct kueue *kueue, uint32_t job, size_t set)
{
    const struct pod_set *planned = &plan_of(kueue, job)->sets.at[set];
    return MAX(0, MIN(planned->count, planned->work - kueue->jobs[job].sets[set].succeeded));
}

/* jobs.c: a job's moves from phase to phase. */
void job_enter(struct kueue *kueue, uint32_t job, enum job_phase phase);
void job_set_timer(struct kueue *kueue, uint32_t job, usec when);
void job_admit(struct kueue *kueue, uint32_t job, usec when); /* with the flavors in its sets */
void job_recharge(struct kueue *kueue, uint32_t job);         /* after some of its pods have succeeded */
void job_evict(struct kueue *kueue, uint32_t job, enum removal removal);
void job_release(struct kueue *kueue, uint32_t job);                   /* give back its quota */
struct job *job_with_recent_counts(struct kueue *kueue, uint32_t job); /* zeroed if there has been progress */
usec request_done_at(struct kueue *kueue);                             /* of one that is made now */

/* lanes.c */
void pending_classes_add(struct kueue *kueue, uint32_t job);
void pending_classes_advance(struct kueue *kueue, uint32_t job);    /* it has just ceased to be pending */
uint32_t pending_classes_head(struct kueue *kueue, uint32_t queue); /* NONE if every job is set aside */
uint32_t pending_class_head(struct kueue *kueue, uint32_t pending_class); /* NONE if it is empty */
void pending_classes_close(struct kueue *kueue, uint32_t job);
void pending_classes_reopen_cohort(struct kueue *kueue, uint32_t cohort);

/* flavors.c: choose the job's flavors, and fill in the rest of the nominee.  `why` may be NULL; it gets what
 * the job lacks, with amounts. */
void cycle_entry_assign(struct kueue *kueue, struct cycle_entry *entry, struct text *why);
void flavors_from_node(struct kueue *kueue, uint32_t job, const struct object *node); /* which may be NULL */
void flavors_charge(const struct kueue *kueue, uint32_t job, charges *out);

/* victims.c: the jobs whose eviction would let the request fit; none if there are no such. */
void find_kueue_victims(struct kueue *kueue, uint32_t job, const charges *request, index_vec *victims);

/* cycle.c */
void admission_cycle(struct kueue *kueue);

/* verdicts.c: why a job waits, for `explain`. */
struct reason quota_reason(const struct kueue *kueue, uint32_t job);
void explain_class_short(struct kueue *kueue, uint32_t head);
void explain_class_blocked(struct kueue *kueue, uint32_t head);
void explain_class_passed_over(struct kueue *kueue, uint32_t head);
void explain_timed_out(struct kueue *kueue, uint32_t job);

/* readiness.c: waitForPodsReady. */
void readiness_await(struct kueue *kueue, uint32_t job);
void readiness_forget(struct kueue *kueue, uint32_t job);
bool readiness_is_reached(const struct kueue *kueue, uint32_t job);
void readiness_time_out(struct kueue *kueue, uint32_t job);
void readiness_back_off(struct kueue *kueue, uint32_t job); /* its pods have gone */
void readiness_resume_paused(struct kueue *kueue);

/* variants.c: the shape that an admitted pod gets, with its flavors' node labels and tolerations.  NULL if it
 * stays as it is. */
const struct shape *variant_of(struct kueue *kueue, uint32_t queue, const struct shape *shape,
                               const struct flavor_choice *choice);

#endif
