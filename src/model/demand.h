/* demand.h - what was asked of the cluster, with the recorded scheduler's doings taken out
 *
 * This is all that a replay sees.  It has no recorded placements except those of pods found in place, no
 * evictions, and no replacements for evicted pods: a victim and its replacement are one task. */
#ifndef MODEL_DEMAND_H
#define MODEL_DEMAND_H

#include "model/gang.h"
#include "model/history.h"

/* The work of one pod, however many pods it takes to get it done. */
struct task {
    sym name;
    const struct shape *shape;
    sym annotations;     /* JSON, or empty */
    uint32_t workload;   /* or NONE */
    usec created;        /* as recorded */
    usec run_time;       /* from whenever it starts; NEVER if it runs until it is removed */
    enum outcome ending; /* when that time is up */
    uint32_t node;       /* where it is found in place, or NONE */
    usec bound, started; /* of one found in place */
    uint32_t place;      /* a DaemonSet pod's node, a StatefulSet pod's ordinal, or NONE */
    uint32_t revision;   /* of its workload */
    struct membership member;
    bool is_static; /* a mirror pod: only its kubelet moves it */
    bool prompt;    /* it was created before any sibling had left, so no policy had a say in when */
};

/* One of a Volcano Job's tasks. */
struct role {
    sym name;
    int32_t replicas, minimum;
    bool completes_job; /* when all its pods have succeeded */
    bool restarts_job;  /* when one of its pods is evicted */
};

/* One template of a workload. */
struct revision {
    uint64_t digest;
    sym prefix;      /* of its pods' names */
    sym annotations; /* JSON, or empty */
    const struct shape *shape;
    struct role role;                      /* in a roster */
    SPAN(const struct shape *) by_ordinal; /* StatefulSet: each pod has labels and claims of its own */
    usec run_time;                         /* of a pod for which no task is left */
    uint32_t part;                         /* of its workload's gang */
    index_vec tasks; /* for its controller to hand out; only a Deployment uses any but the first */
};

struct workload {
    enum kind kind;
    sym kind_name, namespace, name;
    /* Without a body, or seen only in part, a workload has no modelled controller.  Its pods then arrive as
     * recorded, and one that is evicted is replaced by a copy. */
    bool modelled;
    bool batch;          /* it has a row in the jobs table */
    uint32_t eldest;     /* the first workload of this kind and name, which may be this one */
    bool is_volcano_job; /* a Volcano Job: it has a task for every pod that it will make, and a revision for
                          * each role
                          */
    bool bare;           /* pods without an owner that name one group: nothing replaces them */
    uint32_t gang;       /* of its templates, else of its first pod; NONE if it has neither */
    usec submitted;
    usec since;     /* when its modelled controller takes over */
    int32_t size;   /* of a batch workload: the pods that must succeed */
    int32_t needed; /* fewer, where that many complete it; else 0 */
    VEC(struct revision) revisions;
};

/* Where a claim's volume can be attached. */
struct pvc_topology {
    const struct node_selector *nodes; /* NULL if its volume is not known */
    sym volume;                        /* the JSON that `nodes` comes from */
    sym zone;                          /* or empty for any */
    bool follows_first_pod;            /* the replay decides its zone */
    bool unbound;                      /* it never gets a volume */
};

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
    uint32_t subject;   /* a workload, a task or a node */
    uint32_t order;     /* among steps of equal time */
    bool by_autoscaler; /* a recorded outcome, which holds only where the policy has no say */
    union {
        const struct object *object; /* PUT, DROP */
        const struct shape *shape;   /* UPDATE */
        usec gone;                   /* DELETE: when its room is free again */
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

struct demand {
    VEC(struct step) steps; /* by time */
    VEC(struct task) tasks;
    VEC(struct workload) workloads;
    VEC(struct gang) gangs;
    VEC(struct pvc_topology) pvcs; /* by object id */
    VEC(sym) what_ifs;             /* how it has been changed from what was recorded, in words */
    double
        inflation; /* if not 0, tasks have no steps, and each run deals them: see engine/inflate_arrivals.h */
};

/* Append a step; of equal times, it follows those already added. */
void demand_add_step(struct demand *demand, struct step step);

/* Put the steps in order, once all are added. */
void demand_sort_steps(struct demand *demand);

void demand_release(struct demand *demand);

#endif
