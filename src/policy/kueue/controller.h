/* controller.h - the state of Kueue during a run, and the functions that its files share
 *
 * A job's id is the index of its gang.  A job waits in a pending class of its queue until it is admitted.  An
 * evicted job keeps its quota until its pods have gone, and then waits again. */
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
    JOB_PAUSED,   /* it keeps timing out, so it is not tried again until something changes */
    JOB_INACTIVE, /* it is deactivated or its queue cannot admit it, so it is never tried again */
};

struct set_state {
    int32_t succeeded;
    struct flavor_choice flavors;
};

struct job {
    enum job_phase phase;
    uint32_t stamp;         /* heap entries with another stamp are stale */
    uint32_t pending_class; /* while it is pending */
    uint32_t slot;          /* in its queue's `admitted` */
    int32_t priority;
    usec queued, admitted;
    usec due; /* when its admission or eviction takes effect, or its backoff ends */
    struct set_state *sets;
    charges usage;
    struct map variants;

    bool awaits_pods;
    enum removal evicted_for;
    uint32_t unplaced;    /* a pod that had no node at the job's last timeout, or NONE */
    int32_t running_then; /* how many pods were running or had succeeded at that timeout */
    int32_t timeouts;
    /* These two count from when the controller's `progress` became `counted_at`. */
    int32_t recent_timeouts, recent_preemptions;
    uint64_t counted_at;
};

/* Pending jobs that cannot be admitted unless the first of them can.  A StrictFIFO queue is one class.  In a
 * BestEffortFIFO queue, a class is the jobs with the same priority and the same requests.  A backlog
 * therefore costs one refusal for each class, and not one for each job. */
struct pending_class {
    heap jobs;
    bool closed;                 /* skipped until quota changes, or a job joins or leaves the class */
    uint32_t explained_head;     /* the head whose lack of quota was last explained, or NONE */
    index_vec unexplained;       /* jobs that have not yet been given a wait reason about quota */
    size_t explained_as_blocked; /* how many of those were told that admission is blocked */
};

struct queue_state {
    heap heads; /* the first job of each class that is not closed */
    index_vec closed;
    index_vec admitted; /* jobs that hold quota, including evicted ones */
    uint32_t strict_class;
};

/* From worst to best.  Fits are compared by this order. */
enum flavor_fit { FIT_NEVER, FIT_AFTER_WAITING, FIT_BY_PREEMPTION, FIT_BY_RECLAIM, FIT_NOW };

/* The first job of one queue, during one admission cycle. */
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
    struct decoder decoder; /* writes to the run's catalog; set up for the first variant */
    struct error decoding_error;
    struct map variant_specs; /* by the original spec and the flavors */
    const struct kueue_setup *setup;
    struct arena arena;
    struct quota_usage quota_usage;
    struct bucket bucket;
    struct job *jobs;
    struct queue_state *queues;
    struct cycle_entry *entries; /* has room for one entry for each queue */
    VEC(struct pending_class) pending_classes;
    struct map pending_class_by_key;

    bool wants_cycle;
    usec busy_until;
    heap timers;       /* when an eviction takes effect, a job times out, or a backoff ends */
    index_vec touched; /* jobs whose pods have started or gone since the last wake */
    index_vec unready, paused;
    uint64_t progress; /* counts the changes after which a retry could end differently */
};

/* The engine owns the result, and destroys it. */
struct controller *kueue_create(struct engine *engine, const struct kueue_setup *setup);

static inline const struct job_plan *plan_of(const struct kueue *kueue, uint32_t job)
{
    return &kueue->setup->plans[job];
}

static inline const struct cluster_queue *queue_of(const struct kueue *kueue, uint32_t job)
{
    return &kueue->setup->queues.at[plan_of(kueue, job)->queue];
}

/* How many pods of a pod set still need quota.  Pods that have succeeded give their quota back. */
static inline int32_t pods_to_run(const struct kueue *kueue, uint32_t job, size_t set)
{
    const struct pod_set *planned = &plan_of(kueue, job)->sets.at[set];
    return MAX(0, MIN(planned->count, planned->work - kueue->jobs[job].sets[set].succeeded));
}

/* jobs.c: moving a job from one phase to another. */
void job_enter(struct kueue *kueue, uint32_t job, enum job_phase phase);
void job_set_timer(struct kueue *kueue, uint32_t job, usec when);
void job_admit(struct kueue *kueue, uint32_t job, usec when); /* uses the flavors in its `sets` */
void job_recharge(struct kueue *kueue, uint32_t job);         /* after some of its pods have succeeded */
void job_evict(struct kueue *kueue, uint32_t job, enum removal removal);
void job_release(struct kueue *kueue, uint32_t job); /* give back the job's quota */

/* The job, with its `recent_` counts reset if `progress` has risen since they were last used. */
struct job *job_with_recent_counts(struct kueue *kueue, uint32_t job);

/* Take a token from the client's rate limit, and return when an admission or eviction made now takes
 * effect. */
usec request_done_at(struct kueue *kueue);

/* pending_classes.c */
void pending_classes_add(struct kueue *kueue, uint32_t job);
void pending_classes_advance(struct kueue *kueue, uint32_t job);    /* the job has just stopped pending */
uint32_t pending_classes_head(struct kueue *kueue, uint32_t queue); /* NONE if no open class has a job */
uint32_t pending_class_head(struct kueue *kueue, uint32_t pending_class); /* NONE if it is empty */
void pending_classes_close(struct kueue *kueue, uint32_t job);
void pending_classes_reopen_cohort(struct kueue *kueue, uint32_t cohort);

/* flavors.c: choose flavors for the entry's job, and fill in the rest of the entry.  If `why` is not NULL,
 * append to it what the job lacks, with amounts. */
void cycle_entry_assign(struct kueue *kueue, struct cycle_entry *entry, struct text *why);
void flavors_from_node(struct kueue *kueue, uint32_t job, const struct object *node); /* `node` may be NULL */
void flavors_charge(const struct kueue *kueue, uint32_t job, charges *out);

/* victims.c: find the jobs whose eviction would let the request fit.  `victims` is left empty if evictions
 * cannot help. */
void find_kueue_victims(struct kueue *kueue, uint32_t job, const charges *request, index_vec *victims);

/* cycle.c */
void admission_cycle(struct kueue *kueue);

/* wait_reasons.c: why a job waits, for `explain`. */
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
void readiness_back_off(struct kueue *kueue, uint32_t job); /* once the job's pods have gone */
void readiness_resume_paused(struct kueue *kueue);

/* variants.c: the shape that a pod gets on admission, with the node labels and tolerations of its flavors.
 * NULL if the flavors do not change the shape. */
const struct shape *variant_of(struct kueue *kueue, uint32_t queue, const struct shape *shape,
                               const struct flavor_choice *choice);

#endif
