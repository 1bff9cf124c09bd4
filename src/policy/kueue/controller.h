/* controller.h - the state of Kueue during a run, and the functions that its files share
 *
 * A job is what Kueue calls a Workload.  The first jobs have the indices of their gangs.  Each pod of a
 * Deployment, and the scale-up of an elastic Job, is a further job.  A job waits in a pending class of its
 * queue until it is admitted.  An evicted job gives back its quota, and then waits again.
 *
 * Deciding commits nothing and needs no engine, so `verify` uses the same code: see state.c, flavors.c and
 * preemption/. */
#ifndef POLICY_KUEUE_CONTROLLER_H
#define POLICY_KUEUE_CONTROLLER_H

#include "base/bucket.h"
#include "base/heap.h"
#include "base/text.h"
#include "engine/gangs.h"
#include "policy/kueue/quota_usage.h"
#include "policy/kueue/topology/topology.h"

enum job_phase {
    JOB_ABSENT,
    JOB_PENDING,
    JOB_ADMITTED,
    JOB_EVICTED,
    JOB_BACKING_OFF,
    JOB_PAUSED,   /* it keeps timing out, so it is not tried again until something changes */
    JOB_INACTIVE, /* it is deactivated or its queue cannot admit it, so it is not tried until the queue is
                     started */
};

enum job_kind { JOB_OF_GANG, JOB_OF_POD, JOB_OF_SCALE_UP };

struct set_state {
    int32_t count; /* the pods that it asks for, or was admitted with */
    int32_t succeeded;
    struct flavor_choice flavors;
};

/* A gang's Workload as a snapshot shows it.  Its times are before the trace's start, and so not positive. */
struct found_workload {
    usec queued;
    usec executed;   /* in all its admissions so far */
    bool is_waiting; /* so any pods that it has are leaving */
    /* The rest applies only if it holds quota. */
    bool has_quota, awaits_checks;
    usec admitted;
    const struct set_state *sets;
    SPAN(struct placement) placements; /* empty if they are not known */
};

/* These count from when the controller's `progress` became `counted_at`. */
struct recent_counts {
    int32_t timeouts, preemptions;
    uint64_t counted_at;
};

struct job {
    enum job_kind kind;
    enum job_phase phase;
    struct job_plan plan;
    uint32_t gang;
    uint32_t pod;           /* JOB_OF_POD: that pod */
    uint32_t scale_up;      /* an elastic Job's JOB_OF_SCALE_UP, or 0 before the first */
    uint32_t stamp;         /* heap entries with another stamp are stale */
    uint32_t admissions;    /* how many times it has been admitted */
    uint32_t pending_class; /* while it is pending */
    uint32_t slot;          /* in its queue's `admitted` */
    int32_t priority;
    usec queued, admitted;
    usec due; /* when its admission or eviction takes effect, or its backoff ends */
    struct set_state *sets;
    charges usage;
    placements placements;
    struct map *variants; /* in the arena, as the engine keeps its address; or NULL */
    bool has_started;     /* it is admitted, and has passed its admission checks */
    bool was_ready;       /* since it was last admitted */
    bool was_found;       /* it was admitted before the trace began */
    bool has_ended;       /* its pods are done, although Kueue may not know it yet */
    usec ready_by;        /* when waitForPodsReady evicts it, or NEVER */
    usec ends_at;         /* when its maximum execution time is up, or NEVER */
    usec executed;        /* in its earlier admissions */
    index_vec gated;      /* its pods that wait at a gate */
    int32_t past_gate;    /* its pods that have passed the gate and are not gone */
    bool awaits_ungating;
    enum removal evicted_for;
    uint32_t unplaced;    /* a pod that had no node at the job's last timeout, or NONE */
    int32_t running_then; /* how many pods were running or had succeeded at that timeout */
    int32_t timeouts;
    struct recent_counts recent;
};

/* Pending jobs that cannot be admitted unless the first of them can.  A StrictFIFO queue is one class.  In a
 * BestEffortFIFO queue, a class is the jobs with the same priority and the same requests.  A backlog
 * therefore costs one refusal for each class, and not one for each job.  Under admission fair sharing, each
 * LocalQueue has its own classes. */
struct pending_class {
    heap jobs;
    bool closed;   /* set aside until its Cohort is requeued, or a job leaves the class */
    char *refusal; /* why it was last refused, or NULL */
    struct reason refusal_reason;
    uint32_t explained_head;     /* the head whose lack of quota was last explained, or NONE */
    index_vec unexplained;       /* jobs that have not yet been given a wait reason about quota */
    size_t explained_as_blocked; /* how many of those were told that admission is blocked */
};

struct queue_state {
    heap heads; /* the first job of each class that is not closed */
    index_vec closed;
    index_vec admitted; /* jobs that hold quota, including evicted ones */
    uint32_t preemptor; /* a job that stays the head while its victims leave, or NONE */
};

/* From worst to best.  Fits are compared by this order. */
enum flavor_fit { FIT_NEVER, FIT_AFTER_WAITING, FIT_BY_PREEMPTION, FIT_BY_RECLAIM, FIT_NOW };

/* The first job of one queue, during one admission cycle. */
struct cycle_entry {
    uint32_t job;
    enum flavor_fit fit;
    int32_t borrowing; /* how far up the tree it must borrow: see quota_usage_borrowing_height */
    int32_t count;     /* of its first pod set, which partial admission may have lowered */
    charges request;
    placements placements;
    index_vec victims;
    /* Set only if a refusal is described: quota is short, or no flavor suits some pod set. */
    bool lacks_quota, lacks_flavor;
};

/* What Kueue knows of a pod that it gated, or that it found running. */
struct managed_pod {
    uint32_t job, admission;
    uint32_t placement; /* an index into the job's, or NONE */
    bool is_past_gate;
    uint32_t node;                   /* where it is counted as resident, if `requests` is set */
    const struct requests *requests; /* or NULL */
};

/* A LocalQueue's usage for admission fair sharing, as weighted sums over the resources. */
struct local_usage {
    double present, past;
};

/* Things that Kueue learns or does only after a delay. */
enum delayed_kind { DELAYED_SUCCESS, DELAYED_END, DELAYED_UNGATING, DELAYED_REQUEUE };

struct kueue {
    struct controller base;
    struct engine *engine; /* NULL in `verify`, as is `run` */
    struct run *run;
    const struct catalog *catalog;
    struct decoder decoder; /* writes to the run's catalog; set up for the first variant */
    struct error decoding_error;
    struct map variant_specs; /* by the original spec, and the flavors or the domain */
    const struct kueue_setup *setup;
    struct arena arena;
    struct quota_usage quota_usage;
    struct topology_usage topology;
    struct local_usage *local_usage; /* by LocalQueue */
    int64_t samples;                 /* of that usage, so far */
    struct bucket bucket;
    VEC(struct job) jobs;
    struct map managed_pods; /* a struct managed_pod, by pod */
    struct queue_state *queues;
    struct cycle_entry *entries; /* by queue */
    VEC(struct pending_class) pending_classes;
    struct map pending_class_by_key;
    size_t pending_jobs, jobs_at_gate;
    bool *awaits_requeue;    /* by the holder at the root of a tree */
    enum stop_policy *stops; /* by the `queue` of a stop_change */
    size_t stop_changes_done;
    bool wants_cycle;
    usec busy_until;
    usec requeue_period, job_status_delay, check_delay;
    heap timers;       /* when an admission or an eviction takes effect, a job times out, or a backoff ends */
    heap delayed;      /* first: the time; second: enum delayed_kind; third: a pod set; stamp: an admission */
    index_vec touched; /* jobs whose pods have changed since the last wake */
    index_vec unready; /* only with blockAdmission */
    index_vec paused;
    uint64_t progress; /* counts the changes after which a retry could end differently */
};

/* The engine owns the result, and destroys it. */
struct controller *kueue_create(struct engine *engine, const struct kueue_setup *setup);

static inline const struct job_plan *plan_of(const struct kueue *kueue, uint32_t job)
{
    return &kueue->jobs.at[job].plan;
}

static inline const struct cluster_queue *queue_of(const struct kueue *kueue, uint32_t job)
{
    return &kueue->setup->queues.at[plan_of(kueue, job)->queue];
}

static inline const struct gang *gang_of(const struct kueue *kueue, uint32_t job)
{
    return &kueue->run->trace->demand.gangs.at[kueue->jobs.at[job].gang];
}

/* Whether it is a Job of the batch API. */
static inline bool job_is_batch_job(const struct kueue *kueue, uint32_t job)
{
    uint32_t workload = gang_of(kueue, job)->workload;
    return workload != NONE && kueue->run->trace->demand.workloads.at[workload].kind == KIND_JOB;
}

static inline bool job_has_quota(const struct job *job)
{
    return job->phase == JOB_ADMITTED || job->phase == JOB_EVICTED;
}

/* How many pods of a pod set still need quota.  Pods that have succeeded give their quota back. */
static inline int32_t pods_to_run(const struct kueue *kueue, uint32_t job, size_t set)
{
    const struct set_state *state = &kueue->jobs.at[job].sets[set];
    return MAX(0, MIN(state->count, plan_of(kueue, job)->sets.at[set].work - state->succeeded));
}

/* state.c: the jobs, and what they hold.  Adding a job invalidates pointers to the others. */
void kueue_init(struct kueue *kueue, const struct kueue_setup *setup, const struct cluster *cluster);
void kueue_release(struct kueue *kueue);
uint32_t job_add(struct kueue *kueue, enum job_kind kind, uint32_t gang, struct job_plan plan);
void job_hold(struct kueue *kueue, uint32_t job); /* its `placements`, and the quota of its `sets` */
void job_drop(struct kueue *kueue, uint32_t job);
/* For trials: count what jobs hold as used (1) or as free (-1). */
void job_apply_usage(struct kueue *kueue, uint32_t job, int sign);
void jobs_apply_usage(struct kueue *kueue, const index_vec *jobs, int sign);
void cycle_entry_release(struct cycle_entry *entry);
/* The counts of the job's gang, reset if `progress` has risen since they were last used.  The jobs of a gang
 * share them, so a limit on them is to be multiplied by recent_scale. */
struct recent_counts *recent_counts(struct kueue *kueue, uint32_t job);
int32_t recent_scale(const struct kueue *kueue, uint32_t job);

/* local_usage.c: admission fair sharing.  Sample before any change to a job's usage, and before a cycle. */
void local_usage_sample(struct kueue *kueue, usec now);
void local_usage_apply(struct kueue *kueue, uint32_t job, int sign);
void local_usage_add_entry_penalty(struct kueue *kueue, uint32_t job);
/* The usage of the job's LocalQueue divided by its weight; 0 unless its ClusterQueue orders jobs by that. */
double local_usage_of(const struct kueue *kueue, uint32_t job);

/* jobs.c: moving a job from one phase to another. */
void job_enter(struct kueue *kueue, uint32_t job, enum job_phase phase);
void job_set_timer(struct kueue *kueue, uint32_t job, usec when);
void job_delay(struct kueue *kueue, uint32_t job, enum delayed_kind kind, uint32_t set, usec delay);
void job_submit(struct kueue *kueue, uint32_t job);
void job_admit(struct kueue *kueue,
               const struct cycle_entry *entry);          /* uses the flavors in the job's `sets` */
void job_resume_found(struct kueue *kueue, uint32_t job); /* admit or submit it, as its plan's `found` says */
void job_admit_as_found(struct kueue *kueue, uint32_t job, uint32_t pod);
void job_start(struct kueue *kueue, uint32_t job, usec when);
void job_recharge(struct kueue *kueue, uint32_t job); /* after a change to its number of pods */
void job_evict(struct kueue *kueue, uint32_t job, enum removal removal);
void job_finish_eviction(struct kueue *kueue, uint32_t job); /* does nothing if it is too early */
void job_end(struct kueue *kueue, uint32_t job);

/* gates.c: pods that wait for a Workload of their own, for a domain, or for an elastic Job's scale-up. */
bool gate_pod(struct kueue *kueue, uint32_t pod);
void gates_forget_pod(struct kueue *kueue, uint32_t pod); /* it was gated, and is removed */
void gates_observe_pod(struct kueue *kueue, const struct change *change);
/* The job that holds quota for a pod that is already running.  It is created if the pod needs its own. */
uint32_t job_of_found_pod(struct kueue *kueue, uint32_t pod);
uint32_t job_of_pod(const struct kueue *kueue, uint32_t pod);
void ungate_soon(struct kueue *kueue, uint32_t job);
void ungate_pods(struct kueue *kueue, uint32_t job);

/* stop_policies.c */
enum stop_policy cluster_stop_of(const struct kueue *kueue, uint32_t job);
enum stop_policy local_stop_of(const struct kueue *kueue, uint32_t job);
void stop_policy_apply(struct kueue *kueue, uint32_t job); /* hold, evict or requeue it, as its queues say */
usec next_stop_change(const struct kueue *kueue);
void follow_stop_changes(struct kueue *kueue, usec now);

/* elastic.c */
bool job_is_elastic(const struct kueue *kueue, uint32_t job);
void elastic_follow_parallelism(struct kueue *kueue, uint32_t job);
void elastic_admit_scale_up(struct kueue *kueue, uint32_t scale_up);

/* pending_classes.c */
void pending_classes_add(struct kueue *kueue, uint32_t job);
void pending_classes_advance(struct kueue *kueue, uint32_t job);    /* the job has just stopped pending */
uint32_t pending_classes_head(struct kueue *kueue, uint32_t queue); /* NONE if no open class has a job */
void pending_classes_close(struct kueue *kueue, uint32_t job);
/* Room has come free for the queue.  The closed classes of its tree open after the requeue period. */
void pending_classes_requeue_soon(struct kueue *kueue, uint32_t queue);
void pending_classes_requeue(struct kueue *kueue, uint32_t root);

/* flavors.c: choose flavors, domains and victims for the entry's job, and fill in the rest of the entry.  The
 * job may shrink to `min_count` pods, unless that is 0.  If `why` is not NULL, append to it what the job
 * lacks, with amounts. */
void cycle_entry_assign(struct kueue *kueue, struct cycle_entry *entry, int32_t min_count, struct text *why);
void flavors_from_node(struct kueue *kueue, uint32_t job, const struct object *node); /* `node` may be NULL */
void flavors_charge(const struct kueue *kueue, uint32_t job, charges *out);

/* topology/placing.c */
/* The flavor with a Topology that has been chosen for the pod set, or NULL. */
const struct flavor *topology_flavor_of(const struct kueue *kueue, uint32_t job, size_t set);
bool job_needs_topology(const struct kueue *kueue, uint32_t job);
/* Replace `out` with domains for all of the job's pod sets.  Returns false, and empties it, if some set finds
 * no room, which is then appended to `why` unless that is NULL. */
bool place_in_topology(struct kueue *kueue, uint32_t job, bool as_if_empty, placements *out,
                       struct text *why);
/* Move an admitted job's placement off a node that it can no longer use.  Returns false if there is no room.
 */
bool replace_placement(struct kueue *kueue, uint32_t job, uint32_t placement);

/* preemption/victims.c: find the jobs whose eviction would let the request fit.  `victims` is left empty if
 * evictions cannot help. */
void find_kueue_victims(struct kueue *kueue, uint32_t job, const charges *request, bool needs_topology,
                        index_vec *victims);

/* cycle.c */
void admission_cycle(struct kueue *kueue);

/* entry_order.c: remove from `queues` the one whose entry is to be handled next, and return it. */
uint32_t take_next_entry(struct kueue *kueue, index_vec *queues);
void sort_entries(struct kueue *kueue, index_vec *queues); /* once, before the first is taken */

/* wait_reasons.c: why a job waits, for `explain`. */
struct reason quota_reason(const struct kueue *kueue, uint32_t job);
void explain_class_short(struct kueue *kueue, uint32_t head);
void explain_class_blocked(struct kueue *kueue, uint32_t head);
void explain_class_passed_over(struct kueue *kueue, uint32_t head);
void explain_timed_out(struct kueue *kueue, uint32_t job);
void explain_checks(struct kueue *kueue, uint32_t job);
/* If Kueue will never admit the job as things are, give it that wait reason and return true. */
bool explain_if_inadmissible(struct kueue *kueue, uint32_t job);

/* readiness.c: waitForPodsReady. */
void readiness_await(struct kueue *kueue, uint32_t job, usec deadline);
void readiness_forget(struct kueue *kueue, uint32_t job);
void readiness_follow(struct kueue *kueue, uint32_t job); /* after a change to an admitted job's pods */
void readiness_time_out(struct kueue *kueue, uint32_t job);
void readiness_back_off(struct kueue *kueue, uint32_t job); /* once the job has given back its quota */
void readiness_resume_paused(struct kueue *kueue);

/* variants.c: the shape that a pod gets on admission, with the node labels and tolerations of its flavors.
 * NULL if the flavors do not change the shape. */
const struct shape *variant_of(struct kueue *kueue, uint32_t queue, const struct shape *shape,
                               const struct flavor_choice *choice);
/* The shape with a node selector for the placement's domain, whose node must exist. */
const struct shape *variant_in_domain(struct kueue *kueue, uint32_t queue, const struct shape *shape,
                                      const struct placement *placement);

#endif
