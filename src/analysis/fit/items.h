/* items.h - the workloads and pods that a change concerns, and what became of each in a replay */
#ifndef ANALYSIS_FIT_ITEMS_H
#define ANALYSIS_FIT_ITEMS_H

#include "analysis/fit/obstacle.h"

enum item_type {
    ITEM_SERVICE, /* a Deployment, a StatefulSet, a DaemonSet, a ReplicaSet, or a kind that acts as one */
    ITEM_JOB,     /* any other workload */
    ITEM_CRON_JOB,
    ITEM_PODS,   /* pods that are alike, and follow one another in the manifests */
    ITEM_OBJECT, /* any other object, if the API server refuses it */
};

enum item_outcome {
    ITEM_COMPLETES,
    ITEM_MAKES_NO_PODS, /* it is suspended, or has already finished */

    /* The replay does not show whether these would complete. */
    ITEM_HELD_BACK,       /* it is paused, or its strategy is OnDelete, so no pod gets the new template */
    ITEM_ALREADY_UNREADY, /* it lacks only pods that were already on nodes and not ready */
    ITEM_NOT_TRIED,       /* podsim does not model its controller, or its later pods wait for unknown ends */

    /* These do not complete. */
    ITEM_REFUSED,
    ITEM_LACKS_ROOM, /* a pod finds no node, or a quota or a queue holds it back */
    ITEM_NEVER_READY,
    ITEM_OLD_PODS_STAY,
    ITEM_PAST_DEADLINE, /* progressDeadlineSeconds, or a Job's activeDeadlineSeconds */
    ITEM_FALLS_BEHIND,  /* a CronJob's runs have no room in time */
};

struct fit_item {
    enum item_type type;
    const char *kind;
    struct full_name name;
    const struct applied_manifest *applied; /* its last manifest; NULL if only its autoscaler is applied */
    enum apply_effect effect;
    usec from; /* when it was applied */

    index_vec workloads, gangs, run_pods;
    const struct step *step; /* its workload's last step, or NULL */
    const struct object *autoscaler;

    enum item_outcome outcome;
    int64_t pods, placed;      /* that it wants at one time, and how many of them got a node */
    int64_t had, replaced;     /* its replicas before, and the old pods that it removes */
    int64_t had_placed;        /* a service's pods that had a node before */
    int64_t lowest_ready;      /* while a service rolls out */
    int64_t overlap;           /* the runs of a CronJob that are due to run at one time */
    usec took;                 /* until a service has rolled out, or a job has started */
    usec finished;             /* how long after `from` a job finishes, or NEVER */
    usec longest_wait;         /* without progress, or for a node */
    usec deadline;             /* for ITEM_PAST_DEADLINE */
    usec stuck_at;             /* an instant in its longest wait, or the run's end if it lacks room */
    struct obstacle *obstacle; /* what it waited for then, or NULL */
};

typedef VEC(struct fit_item) fit_items;

static inline bool item_fails(const struct fit_item *item)
{
    return item->outcome >= ITEM_REFUSED;
}

/* A controller's live pod is among the manifests only because they were exported with it. */
static inline bool is_pod_of_change(const struct applied_manifest *applied)
{
    return applied->write->kind == KIND_POD && applied->effect != APPLY_REFUSED &&
           !(applied->live && applied->live->owner_kind);
}

/* The items of a replay that has been built, in the order of their manifests. */
fit_items items_of_change(const struct change_replay *replay);

/* Once it has run: fill in each item's `run_pods` and `gangs`. */
void items_find_pods(fit_items *items, const struct change_replay *replay);

/* The autoscalers at the trace's end, by hpa_target_key.  The values are their last `struct version`. */
struct map final_autoscalers(const struct trace *trace);

void items_release(fit_items *items);

#endif
