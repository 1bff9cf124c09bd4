/* declaration.h - the settings of --upgrade, and the tables and metrics of --drain and --upgrade */
#ifndef POLICY_DRAINS_DECLARATION_H
#define POLICY_DRAINS_DECLARATION_H

#include "policy/common/recovery.h"

extern const struct declaration drains_declaration;
extern const struct setting_type surge_setting, max_unavailable_setting;

/* What became of one node.  The time of what did not happen is NEVER. */
struct node_drain {
    const struct drained_node *plan;
    const struct drain_request *request;
    usec requested; /* when its whole upgrade or drain begins */
    usec began, emptied;
    usec replaced;        /* when the replacement could take pods */
    usec done;            /* the node is empty; for an upgrade it is gone, and has been replaced */
    const char *obstacle; /* for a node that is not done: a clause that can follow "because", or NULL */
};

enum budget_effect { BUDGET_DELAYED, BUDGET_WOULD_BLOCK, BUDGET_BLOCKS };

/* What a PodDisruptionBudget did to the drains. */
struct budget_hold {
    const char *name;
    enum budget_effect effect;
    const char *reason; /* NULL if it waits only for other pods to become ready */
    usec duration;      /* for which it refused at least one eviction */
    int64_t pods;
};

typedef VEC(struct budget_hold) budget_holds;

/* The state of a run. */
struct drain_figures {
    VEC(struct node_drain) nodes;
    budget_holds budgets;
    recoveries workloads;
};

#endif
