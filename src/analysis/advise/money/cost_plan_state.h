/* cost_plan_state.h - the state that the money checks share: see cost_plan.h */
#ifndef ANALYSIS_ADVISE_MONEY_COST_PLAN_STATE_H
#define ANALYSIS_ADVISE_MONEY_COST_PLAN_STATE_H

#include "analysis/advise/money/assessment.h"
#include "analysis/advise/trial.h"
#include "whatif/node_pins.h"
#include "whatif/node_room.h"

/* --remove-nodes if `type` is NULL, and otherwise --replace-nodes.  A zeroed one changes nothing. */
struct pool_change {
    size_t count;
    const char *type;
};

/* An inferred pool, outside the control plane. */
struct planned_pool {
    const char *name;
    const char *query;   /* selects `nodes` in a what-if */
    node_list nodes;     /* as in the input; cost_plan_select_pool puts them in the order of their removal */
    struct bill bill;    /* for those nodes */
    struct bill idle;    /* for its nodes that no pod uses, if the policy's autoscaler removes them */
    bool is_autoscaled;  /* by the policy */
    bool lacks_requests; /* most of its pods request nothing, so the room that they need is unknown */
    bool lifts_pins;     /* its change needs pinned pods to go */
    bool needs_requests; /* its change needs the plan's `requests` */
    bool lowers_unreached_maximum; /* a pod autoscaler whose maximum did not fit gets fewer pods still */
    struct pool_change change;
    enum harm limit;   /* what the latest search would have run into next */
    struct bill saved; /* by its changes, since an item last took this */
};

typedef VEC(struct revision) revision_list;

/* The parts of a demand that changes edit. */
struct saved_demand {
    struct demand demand;         /* only its steps and tasks */
    VEC(revision_list) revisions; /* by workload */
};

struct cost_plan {
    struct adviser *adviser;
    struct advice_trial input; /* the plan's own trace, and its run without any change */
    struct assessment before, now;
    pin_list pins;
    struct map occupied;            /* the nodes that start with a pod that could move */
    VEC(struct planned_pool) pools; /* the most costly first */
    size_t pools_as_recorded;       /* left out, because their nodes come and go in the input */
    VEC(const char *) requests;     /* values of --requests */

    size_t last_replay;    /* no search that moves pods starts once the findings count this many */
    struct map unsearched; /* the pools that this has left out, by index */

    struct saved_demand original;
    struct saved_demand others;      /* with every change but that of the selected pool */
    struct map watched;              /* the workloads that could use the nodes of that pool */
    struct map failed_before[HARMS]; /* by stress.h, without any change */
    struct map replayed_before;      /* which of those replays have been made */
};

#endif
