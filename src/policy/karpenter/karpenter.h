/* karpenter.h - the state of a running Karpenter, shared by the files of this folder
 *
 * As upstream, several loops share it.  Provisioning launches nodes for batches of Pending pods.  Disruption
 * looks for nodes to remove or replace, one command at a time.  Termination drains the nodes that are to go.
 * A look of the disruption loop is skipped if nothing has changed since the last one, and no timer is due. */
#ifndef POLICY_KARPENTER_KARPENTER_H
#define POLICY_KARPENTER_KARPENTER_H

#include "engine/actions.h"
#include "policy/karpenter/resident_summary.h"
#include "policy/karpenter/solver.h"

#define KARPENTER "karpenter"

/* A pod may never run on the nodes that are launched for it, as when it shuns a DaemonSet's pods.  Upstream
 * then launches nodes without end.  podsim stops after this many, and says so. */
enum { MOST_LAUNCHES_FOR_POD = 20 };

enum node_stage { STAGE_ABSENT, STAGE_LAUNCHED, STAGE_JOINED, STAGE_READY };

struct known_node {
    enum node_stage stage;
    sym pool;       /* NONE if Karpenter does not manage the node */
    bool overruled; /* the trace has this node, but Karpenter removed it or never launched it */
    bool is_spot, is_protected, is_not_consolidated;
    const struct instance_type *type; /* or NULL */
    double price;

    /* For a node that this run has launched: */
    const struct object *when_ready;
    const struct node_pool *launched_by;
    size_t launch; /* an index into the run's launches */
    usec due;      /* when it reaches its next stage, or NEVER */

    usec last_pod_event;  /* or 0 if there has been none since it was ready */
    usec settles_from;    /* when consolidateAfter began to count */
    usec nominated_until; /* NEVER while the latest plan has pods for it */
    usec expires, interrupted, termination_grace;

    const char *removal; /* upstream's reason for removing it, or NULL if it is to stay */
    usec drain_began;    /* or NEVER */
    usec deadline;       /* when it goes even if it still has pods, or NEVER */
};

enum disruption_method { METHOD_EMPTINESS, METHOD_DRIFT, METHOD_MULTI_NODE, METHOD_SINGLE_NODE, METHODS };

/* Nodes to remove, and what must be launched first. */
struct command {
    enum disruption_method method;
    index_vec nodes;
    struct plan plan;       /* its new nodes are the replacements */
    index_vec replacements; /* once launched */
};

/* Something that starts or prolongs a batch. */
struct trigger {
    usec time;
    uint32_t pod; /* or NONE for a change to the nodes */
};

struct karpenter {
    struct controller base;
    struct engine *engine;
    struct run *run;
    const struct karpenter_config *config;
    struct cluster *cluster;
    struct planner planner;
    uint64_t seed;
    bool reference, open_ended;
    usec horizon;   /* the run lasts at least until then */
    uint64_t epoch; /* counts changes */
    usec last_change;
    struct decoder decoder;
    struct error error;
    sym capacity_key;
    bool has_terms_on_capacity_type; /* some pod has had a pod affinity with that topology key */

    VEC(struct known_node) nodes;    /* by id */
    VEC(struct residents) residents; /* by id; read them with residents_of_node */
    index_vec present;               /* those that are not STAGE_ABSENT, by name */
    struct map serials;              /* by pool: the number in its latest node's name */
    usec next_node_event;
    bool awaits_event; /* a node is booting, or a NodePool has yet to appear */

    index_vec waiting;       /* pods that may still be Pending, oldest first */
    struct map launches_for; /* by pod */
    VEC(struct trigger) triggers;
    usec batch_ends, last_batch;
    usec requeue; /* when the pods of the latest batch, if they are still Pending, end another */
    uint64_t planned_epoch;
    size_t moving_pods;    /* those for which the latest batch found a place */
    bool has_pods_to_plan; /* the latest batch was not empty */

    usec next_look;     /* when the disruption loop next runs, or validates its command */
    usec look_timer;    /* when a look could have another result although nothing has changed */
    bool timer_acts;    /* that may lead to a command, so the run must not end yet */
    bool has_disrupted; /* since pods last needed a new node */
    uint64_t looked_epoch;
    usec first_unseen_change;
    struct command proposal;      /* it is being validated, if it has nodes */
    VEC(struct command) commands; /* those that wait for their replacements */
    size_t commands_begun;
    size_t reversals; /* how often pods did so after a disruption, after the trace's end and since a pod last
                         finished */

    index_vec draining;
    uint64_t drained_epoch;
    usec next_drain_poll, drain_timer;
};

/* The component's `join`. */
void karpenter_join(const void *state, const struct policy *policy, struct engine *engine,
                    const struct replay_options *options);

static inline usec karpenter_now(const struct karpenter *karpenter)
{
    return engine_now(karpenter->engine);
}

static inline void note_change(struct karpenter *karpenter)
{
    karpenter->last_change = karpenter_now(karpenter);
    if (karpenter->epoch++ == karpenter->looked_epoch)
        karpenter->first_unseen_change = karpenter->last_change;
}

/* The current version of the node's pool, or NULL. */
static inline const struct node_pool *pool_of_node(const struct karpenter *karpenter, uint32_t node)
{
    return pool_named(karpenter->config, karpenter->nodes.at[node].pool, karpenter_now(karpenter));
}

/* `time` plus `duration`, which may be NEVER. */
static inline usec time_after(usec time, usec duration)
{
    return duration == NEVER ? NEVER : time + duration;
}

/* The first of the instants `from`, `from` + `period` and so on that is not before `time`. */
static inline usec next_tick(usec from, usec period, usec time)
{
    return time == NEVER ? NEVER : from + round_down(MAX(0, time - from) + period - 1, period);
}

/* In node_claims.c. */
void follow_node(struct karpenter *karpenter, const struct object *node, bool present);
void note_pod_event(struct karpenter *karpenter, uint32_t pod, uint32_t node);
/* Launch the node's cheapest offer, and return its id.  `purpose` continues the word "launched". */
uint32_t launch_node(struct karpenter *karpenter, const struct new_node *node, const char *purpose);
/* Let launched nodes join and become ready, and start to remove those that expire or are interrupted. */
void advance_nodes(struct karpenter *karpenter);
void forget_node(struct karpenter *karpenter, uint32_t node);

/* In provisioning.c.  Plan for the Pending pods, and for those on the nodes that are to go and on
 * the nodes of `command`, which may be NULL.  The caller releases the plan. */
struct plan plan_without(struct karpenter *karpenter, const struct command *command);
/* The same plan before it is solved.  It has hosts only if it has pods. */
struct plan unsolved_plan(struct karpenter *karpenter, const struct command *command);
/* Whether the pod needs another node if its own goes. */
bool must_move(const struct karpenter *karpenter, uint32_t pod);
void add_trigger(struct karpenter *karpenter, uint32_t pod);
usec provisioning_due(const struct karpenter *karpenter);
void provision(struct karpenter *karpenter);

/* In residents.c. */
const struct residents *residents_of_node(const struct karpenter *karpenter, uint32_t node);
void residents_release(struct residents *residents);
/* False only if the pod could use a spot node wherever it could use the same node on demand. */
bool shape_minds_capacity_type(const struct karpenter *karpenter, const struct shape *shape);

/* In candidates.c. */
struct hindrance {
    const char *reason; /* a clause that can follow "because"; NULL if there is none */
    uint32_t pod;       /* or NONE */
    usec until;         /* when it ends by itself, or NEVER */
};
/* What keeps the method from considering the node at all. */
struct hindrance candidate_hindrance(const struct karpenter *karpenter, uint32_t node,
                                     enum disruption_method method);
/* The nodes that the method may disrupt, with the greatest saving for the least disruption first. */
index_vec list_candidates(struct karpenter *karpenter, enum disruption_method method);
/* Keep as many of the nodes, from the first on, as their pools' budgets allow. */
void keep_within_budgets(struct karpenter *karpenter, enum disruption_method method, index_vec *nodes);
int32_t disruptions_allowed(struct karpenter *karpenter, const struct node_pool *pool,
                            enum disruption_method method);
/* Until when the pod's annotation forbids its eviction: 0, a time, or NEVER. */
usec pod_protected_until(const struct karpenter *karpenter, uint32_t pod);
/* Until when the node's consolidateAfter holds. */
usec settles_at(const struct karpenter *karpenter, uint32_t node);
/* Whether consolidation must still wait before it moves pods to a node that is ready. */
bool node_is_settling(const struct karpenter *karpenter, uint32_t node);

static inline bool node_is_empty(const struct karpenter *karpenter, uint32_t node)
{
    return residents_of_node(karpenter, node)->movable == 0;
}

/* Prices that differ only by rounding are equal. */
static inline bool is_cheaper(double price, double other)
{
    return price < other * (1 - 1e-9);
}

/* In consolidation.c.  Fill in the plan of a command that has its method and its nodes.  The command is of no
 * use if there is a hindrance. */
struct hindrance plan_command(struct karpenter *karpenter, struct command *command);
/* The method's next command, which has no nodes if there is none. */
struct command find_command(struct karpenter *karpenter, enum disruption_method method);
void command_release(struct command *command);

/* In disruption.c. */
usec disruption_due(const struct karpenter *karpenter);
void disrupt(struct karpenter *karpenter);
/* Drain the nodes whose replacements are ready, and give up the commands whose replacements failed. */
void follow_commands(struct karpenter *karpenter);
bool has_given_up(const struct karpenter *karpenter);

/* In termination.c. */
void mark_for_removal(struct karpenter *karpenter, uint32_t node, const char *reason);
void begin_drain(struct karpenter *karpenter, uint32_t node);
usec drains_due(const struct karpenter *karpenter);
void follow_drains_of_nodes(struct karpenter *karpenter);

/* In obstacles.c.  At the end of a run, record why each node is kept, and why each Pending pod has no node.
 */
void explain_outcome(struct karpenter *karpenter);

#endif
