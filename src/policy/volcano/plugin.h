/* plugin.h - the interface of the Volcano model's plugins
 *
 * To add a plugin, define a `struct volcano_plugin` in plugins/ and list it in plugins/plugins.def.  A plugin
 * implements only the functions that it needs.  Switches in the configuration, such as enableJobOrder, turn
 * single functions off. tiers.h says how the answers of several plugins are combined.  A plugin filters and
 * scores nodes by adding plugins of the kube-scheduler model: see profiles.h. */
#ifndef POLICY_VOLCANO_PLUGIN_H
#define POLICY_VOLCANO_PLUGIN_H

#include "policy/volcano/arguments.h"
#include "policy/volcano/profiles.h"

struct session;
struct job_info;
struct subgroup;
struct volcano_queue;

enum volcano_function {
    ASK_JOB_ORDER,
    ASK_TASK_ORDER,
    ASK_QUEUE_ORDER,
    ASK_READY,
    ASK_PIPELINED,
    ASK_ENQUEUEABLE,
    ASK_STARVING,
    ASK_PREEMPTABLE,
    ASK_RECLAIMABLE,
    ASK_PREEMPTIVE,
    ASK_OVERUSED,
    ASK_ALLOCATABLE,
    ASK_FILTERS,
    ASK_SCORES,
    ASK_HYPER_NODE_SCORES,
    ASK_HYPER_NODE_TIERS,
    ASK_SUBGROUP_ORDER,
    ASK_SUBGROUP_READY,
    ASK_SUBGROUP_PIPELINED,
    ASK_VALID, /* no switch turns off this function, or those below */
    ASK_GANG_PREEMPTABLE,
    ASK_GANG_RECLAIMABLE,
    VOLCANO_FUNCTIONS
};

enum vote { VOTE_REJECT = -1, VOTE_ABSTAIN, VOTE_PERMIT };

/* The limit that a job or a task would exceed, and how much of it is taken, in the resource's own units. */
struct overrun {
    const struct volcano_queue *queue; /* NULL if the limit is the whole cluster's */
    uint32_t resource;                 /* NONE if the queue is closed */
    double limit, taken;
};

/* One plugin in one run. */
struct volcano_call {
    const struct volcano_plugin *plugin;
    struct session *session;
    const void *args; /* from `configure` */
    void *state;      /* from `start` */
    size_t tier;
    bool hierarchical;
};

/* Append to `victims` the candidates that may be evicted for `task`, in the order of `candidates`. */
typedef void victim_function(const struct volcano_call *call, uint32_t task, const index_vec *candidates,
                             index_vec *victims);

/* A victim_function that protects no task. */
victim_function every_candidate;

struct volcano_plugin {
    const char *name;
    uint64_t needs_hierarchy; /* a bit for each function that works only with enableHierarchy */
    const void *(*configure)(struct arguments *arguments);
    void *(*start)(const struct volcano_call *call); /* the state lives in the session's arena */
    void (*stop)(const struct volcano_call *call);
    void (*open)(const struct volcano_call *call); /* at the start of each session */

    /* Each order function returns a negative number if `a` goes first, or 0 to let the next plugin decide. */
    int (*job_order)(const struct volcano_call *call, const struct job_info *a, const struct job_info *b);
    int (*task_order)(const struct volcano_call *call, uint32_t a, uint32_t b);
    int (*queue_order)(const struct volcano_call *call, const struct volcano_queue *a,
                       const struct volcano_queue *b);
    int (*victim_queue_order)(const struct volcano_call *call, const struct volcano_queue *a,
                              const struct volcano_queue *b, const struct volcano_queue *reclaimer);
    int (*subgroup_order)(const struct volcano_call *call, const struct subgroup *a,
                          const struct subgroup *b);

    bool (*subgroup_ready)(const struct subgroup *subgroup);
    bool (*subgroup_pipelined)(const struct subgroup *subgroup);
    bool (*valid)(const struct volcano_call *call, const struct job_info *job);
    bool (*ready)(const struct volcano_call *call, const struct job_info *job);
    bool (*starving)(const struct volcano_call *call, const struct job_info *job);
    enum vote (*pipelined)(const struct volcano_call *call, const struct job_info *job);

    /* When `enqueueable` or `allocatable` refuses, it fills in `overrun`. */
    enum vote (*enqueueable)(const struct volcano_call *call, const struct job_info *job,
                             struct overrun *overrun);
    void (*enqueued)(const struct volcano_call *call, const struct job_info *job);
    bool (*allocatable)(const struct volcano_call *call, uint32_t task, struct overrun *overrun);
    /* Whether the queue may reclaim `wanted`, which is an amount for each resource. */
    bool (*preemptive)(const struct volcano_call *call, const struct volcano_queue *queue,
                       const double *wanted);
    bool (*overused)(const struct volcano_call *call, const struct volcano_queue *queue);

    victim_function *preemptable, *reclaimable;
    victim_function *gang_preemptable, *gang_reclaimable; /* `task` is any task of the starving job */
    bool checks_victims_separately; /* if so, the candidates need not be sorted for this plugin */

    /* The next time at which the plugin's answers about a waiting job change even if nothing else happens, or
     * NEVER. */
    usec (*next_deadline)(const struct volcano_call *call, const struct job_info *job);

    /* Network topology: see network.h.  Scores are in Volcano's points. */
    bool keeps_to_tiers; /* if no plugin does, a job's highest tier is ignored */
    void (*score_hyper_nodes)(const struct volcano_call *call, const struct subgroup *subgroup,
                              const index_vec *hyper_nodes, double *scores);
    /* Add to the scores of the feasible nodes.  `near` is the HyperNode that holds the task's peers, or NONE.
     */
    void (*score_nodes_by_network)(const struct volcano_call *call, uint32_t task, uint32_t near,
                                   const struct decision *decision, double *scores);

    void (*add_filters)(struct profile_builder *builder, const void *args);
    void (*add_scores)(struct profile_builder *builder, const void *args);
};

/* A plugin as one tier of the configuration lists it. */
struct volcano_entry {
    const struct volcano_plugin *plugin;
    const void *args;
    size_t tier;
    uint64_t functions; /* a bit for each function that the plugin has and that is switched on */
    bool hierarchical;
};

#endif
