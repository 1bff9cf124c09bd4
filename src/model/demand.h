/* demand.h - what was asked of the cluster, without the recorded scheduler's decisions
 *
 * A replay sees only the demand.  The demand has no recorded placements, except for pods that were already on
 * a node.  It has no evictions and no replacements for evicted pods: an evicted pod and its replacement are
 * one task. */
#ifndef MODEL_DEMAND_H
#define MODEL_DEMAND_H

#include "model/change.h"
#include "model/gang.h"
#include "model/history.h"
#include "model/outage.h"
#include "model/storage/specs.h"

/* What happens if admission refuses to create a task's first pod. */
enum creation {
    CREATION_RETRIED,
    CREATION_ONCE, /* the pod is a manifest, and nothing repeats `kubectl apply` */
    CREATION_PAST, /* the pod is older than the trace, so it has already been admitted */
};

/* The work that one pod is to do.  If the pod is evicted, its replacement has the same task. */
struct task {
    sym name;
    const struct shape *shape;
    sym annotations;     /* JSON, or empty */
    uint32_t workload;   /* or NONE */
    usec created;        /* as recorded */
    usec run_time;       /* counted from the pod's start; NEVER if the pod runs until it is removed */
    enum outcome ending; /* how the pod ends once its run time is over */
    uint32_t node;       /* the node that the pod is already on, or NONE */
    /* For a pod that is already on a node: its recorded times.  If `is_stuck`, it never gets any further. */
    usec bound, started, ready;
    bool is_stuck;
    enum creation creation;
    const struct pod_delays *delays;           /* measured or annotated; NULL if none is known */
    const struct deletion_cost *deletion_cost; /* of its first pod; or NULL */
    const struct pod_devices *devices;         /* as recorded, for a pod that is already on a node; or NULL */
    uint32_t place;    /* a DaemonSet pod's node, a StatefulSet pod's ordinal, or NONE */
    uint32_t revision; /* an index into the workload's revisions */
    struct membership member;
    bool is_static; /* a static pod, which only its kubelet can start or stop */
    bool pinned;    /* a manifest sets spec.nodeName, so the kubelet may still reject the pod */
    /* The pod was created before any other pod of its workload had left, so its creation time does not depend
     * on the policy. */
    bool created_up_front;
    bool generates_name; /* an operator's pod: `name` is only a prefix */
    uint32_t replica;    /* an operator's pod: equal for the pods of one replica of its role */
};

/* One of a Volcano Job's tasks, or the pods that have one template in an operator's workload. */
struct role {
    sym name;
    int32_t replicas, minimum;
    bool completes_job;       /* the Job completes when all of this task's pods have succeeded */
    bool restarts_job;        /* the Job restarts when one of this task's pods is evicted */
    int32_t tasks, successes; /* an operator's role: all its tasks, and how many of them must not fail */
};

/* One template of a workload. */
struct revision {
    uint64_t digest;
    sym prefix;      /* how its pods' names start */
    sym annotations; /* JSON, or empty */
    const struct shape *shape;
    const struct pod_delays *delays;       /* measured or annotated; NULL if none is known */
    struct role role;                      /* Volcano Job: the task that has this template */
    SPAN(const struct shape *) by_ordinal; /* StatefulSet: each pod has its own labels and PVCs */
    usec run_time;                         /* the run time of a pod created after `tasks` is used up */
    uint32_t part;                         /* an index into the parts of the workload's gang */
    /* The tasks that the controller assigns to the pods that it creates.  A Deployment has a list for each
     * revision.  Every other workload keeps all its tasks in its first revision. */
    index_vec tasks;
};

#define COMPLETION_INDEX_LABEL "batch.kubernetes.io/job-completion-index"

enum concurrency { CONCURRENCY_ALLOW, CONCURRENCY_FORBID, CONCURRENCY_REPLACE };

/* A Job that a CronJob may create.  Its first step is when it is due.  Whether it is created then, later or
 * never depends on the CronJob's other Jobs, so the run decides. */
struct cron_run {
    uint64_t cron_job; /* equal for the Jobs of one CronJob; 0 for any other workload */
    enum concurrency concurrency;
    usec latest_start;
    bool is_foreseen; /* it follows from the schedule, and is not in the input */
};

struct workload {
    enum kind kind;
    sym kind_name, namespace, name;
    /* Whether podsim models the workload's controller.  It cannot if the input lacks the workload object, or
     * shows only part of its history.  The pods then arrive as recorded, and an evicted pod is replaced by a
     * copy. */
    bool modelled;
    bool batch;             /* the workload is a job, and has a row in the jobs table */
    uint32_t first_of_name; /* the first workload of this kind and name, which may be this one */
    /* A Volcano Job has a task for every pod that it will create, and a revision for each role. */
    bool is_volcano_job;
    bool bare;     /* pods that have no owner but name the same group; they are not replaced */
    uint32_t gang; /* the gang of its templates, or else of its first pod, or else NONE */
    usec submitted;
    usec since;     /* when its modelled controller takes over */
    int32_t size;   /* for a job: the number of pods that must succeed */
    int32_t needed; /* a smaller number of successes that completes the job, or 0 */
    VEC(struct revision) revisions;
    struct cron_run cron_run;
    /* The first spec of an operator's object, or NULL.  If its kind acts as a Deployment, `kind` is
     * KIND_DEPLOYMENT.  Otherwise the workload has a revision for each role, each with its own tasks. */
    const struct operator_spec *operated;
    sym write_name;         /* the name in its writes, which for an operator's object is KIND/NAME */
    bool managed_elsewhere; /* its spec.managedBy names a controller that podsim does not model */
};

/* The kind of the object that owns the workload's pods, which for an operator may be one that it created. */
static inline sym workload_pod_owner_kind(const struct workload *workload)
{
    return workload->operated && workload->operated->children.len ? workload->operated->children.at[0]
                                                                  : workload->kind_name;
}

enum step_type {
    STEP_PUT,
    STEP_DROP,
    STEP_WORKLOAD,
    STEP_ARRIVE,
    STEP_UPDATE,
    STEP_DELETE,
    STEP_WORKLOAD_GONE,
    STEP_DRAIN
};

struct step {
    usec time;
    enum step_type type;
    uint32_t subject; /* the index of a workload, a task or a node */
    uint32_t order;   /* orders steps that have the same time */
    /* A recorded autoscaler caused this step.  It applies only if the policy makes no such decisions
     * itself. */
    bool by_autoscaler;
    /* WORKLOAD: the step leaves the replicas as they are, because a modelled pod autoscaler decides them. */
    bool keeps_replicas;
    union {
        const struct object *object; /* PUT, DROP */
        const struct shape *shape;   /* UPDATE */
        usec gone;                   /* DELETE: when the pod's resources are free again */
        bool orphans;                /* WORKLOAD_GONE */
        struct {
            const struct workload_spec *spec;
            int32_t replicas;
            uint32_t revision;
        } workload;
    };
};

/* The node that the step adds, changes or removes; NULL for any other step. */
static inline const struct object *step_node(const struct step *step)
{
    bool is_object = step->type == STEP_PUT || step->type == STEP_DROP;
    return is_object && step->object->kind == KIND_NODE ? step->object : NULL;
}

/* Why a LimitRange forbids a pod. */
struct forbidden_spec {
    sym limit_range; /* NAMESPACE/NAME */
    sym reason;
};

/* The claim, volume, StorageClass or CSINode that the step adds, changes or removes; or NULL. */
static inline const struct object *step_storage(const struct step *step)
{
    bool is_object = step->type == STEP_PUT || step->type == STEP_DROP;
    return is_object && kind_is_storage(step->object->kind) ? step->object : NULL;
}

/* A node that --drain empties, or that --upgrade replaces. */
struct drained_node {
    uint32_t node;
    const struct object *replacement; /* NULL for --drain */
    /* The tasks of the replacement's static pods, and of its DaemonSets without a modelled controller. */
    uint32_t first_daemon, daemon_count;
};

/* One --drain or --upgrade.  The steps carry out a drain.  An upgrade has no steps, because each node's turn
 * depends on the run. */
struct drain_request {
    usec time;
    bool is_upgrade;
    SPAN(struct drained_node) nodes;
};

struct demand {
    VEC(struct step) steps; /* sorted by time */
    VEC(struct task) tasks;
    VEC(struct workload) workloads;
    VEC(struct gang) gangs;
    VEC(struct pvc_topology) pvcs; /* by object id */
    VEC(struct outage) outages;
    VEC(struct drain_request) drain_requests;
    index_vec added_nodes;      /* by --add-nodes */
    struct map forbidden_specs; /* struct forbidden_spec, by a namespace and a pod spec's text */
    /* What pods that a snapshot lacks use of its ResourceQuotas, by a quota's id and a limit's key. */
    struct map unseen_quota_use;
    bool has_delays; /* some task or revision has `delays` */
    /* The input shows that the API server has the admission plugin ExtendedResourceToleration. */
    bool tolerates_extended_resources;
    /* Storage objects that the input implies, and those that it shows to be absent at its start.  The steps
     * include them, and a cluster that is rebuilt from the history starts with them. */
    VEC(struct change) implied_storage;
    VEC(sym) what_ifs; /* a description of each what-if that was applied */
    usec last_what_if; /* when the last of them takes effect */

    /* The ratio given to --inflate, or 0.  If it is set, tasks have no steps, and each run submits them as
     * engine/inflate_arrivals.h describes. */
    double inflation;
};

/* Append a step.  It comes after any step with the same time that was added earlier. */
void demand_add_step(struct demand *demand, struct step step);

/* Sort the steps by time.  Call this after adding the last step. */
void demand_sort_steps(struct demand *demand);

/* Why a LimitRange forbids pods of this shape, or NULL. */
const struct forbidden_spec *demand_forbidden_spec(const struct demand *demand, const struct shape *shape);

void demand_release(struct demand *demand);

/* Count an omission for a field of an operator's workload, unless `field` is empty. */
void workload_note_unmodelled(struct notes *notes, const struct catalog *catalog,
                              const struct workload *workload, sym field);

#endif
