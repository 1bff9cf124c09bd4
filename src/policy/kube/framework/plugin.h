/* plugin.h - the one interface of the kube-scheduler model's plugins
 *
 * The core owns the cycle; a plugin implements only the stages that it needs.  A filter judges the cluster as
 * it stands, which may be a trial, and gives numbers: messages are made only when somebody asks. A plugin is
 * correct by default.  By declaring what its answers depend on, it joins the fast path. */
#ifndef POLICY_KUBE_FRAMEWORK_PLUGIN_H
#define POLICY_KUBE_FRAMEWORK_PLUGIN_H

#include "base/bits.h"
#include "base/text.h"
#include "decode/decode.h"
#include "policy/kube/framework/node_snapshot.h"
#include "run/run.h"

enum point {
    AT_PRE_ENQUEUE,
    AT_QUEUE_SORT,
    AT_PRE_FILTER,
    AT_FILTER,
    AT_POST_FILTER,
    AT_PRE_SCORE,
    AT_SCORE,
    AT_RESERVE,
    AT_PERMIT,
    AT_PRE_BIND,
    AT_BIND,
    AT_POST_BIND,
    POINTS
};

#define FILTERING (BIT(AT_PRE_FILTER) | BIT(AT_FILTER))
#define SCORING (BIT(AT_PRE_SCORE) | BIT(AT_SCORE))

/* 0 to pass.  Otherwise a bit for each of the plugin's reasons, with UNRESOLVABLE if no preemption could
 * help. */
typedef uint32_t filter_status;
enum { MOST_REASONS = 24 };
#define REASON(index) ((filter_status)1 << (index))
#define REASONS(...) ((const char *const[]){ __VA_ARGS__, NULL })
#define UNRESOLVABLE ((filter_status)1 << 31)

enum dependence {
    DEPENDS_ON_ANYTHING,
    DEPENDS_ON_NODE,  /* the pod's node rules and the node object */
    DEPENDS_ON_USAGE, /* the pod's requests, and what the node has and uses; its score is not normalised */
};

enum stage {
    STAGE_SKIP, /* it has nothing to say about this pod */
    STAGE_RUN,
    STAGE_ZERO, /* of a score: 0 on every node */
};

/* One attempt to place one pod. */
struct cycle {
    struct cluster *cluster;
    uint32_t pod_id;
    const struct pod *pod;
    const struct shape *shape;
    bool reference;                   /* use no cache */
    struct kube_scheduler *scheduler; /* for loop.h; NULL outside a replay's own cycles */

    /* A pre-filter may set one of these. */
    const char *refusal;   /* refuse the pod outright */
    filter_status outside; /* examine only `named`, and give the other nodes this verdict */
    index_vec named;

    /* For plugins that are not podsim's own. */
    struct run *run;  /* for pods' names, notes and failure; see framework_report_to */
    bool dry_run;     /* no real scheduler would make this attempt, so nobody outside is to hear of it */
    bool bare_nodes;  /* an extender sent the nodes back, and upstream scores those as if they held nothing */
    usec filter_time; /* spent in waiting for answers that come one after another, */
    usec score_time;  /* and for those that come together */
};

struct preemption;

/* One plugin in one profile. */
struct call {
    const struct kube_plugin *plugin;
    struct cycle *cycle;
    const void *args; /* from `configure` */
    void *state;      /* `state_size` zeroed bytes that last for the run */
};

enum cluster_event_type {
    CLUSTER_EVENT_POD_BOUND,
    CLUSTER_EVENT_POD_CHANGED,
    CLUSTER_EVENT_POD_GONE,
    CLUSTER_EVENT_SELF_CHANGED,
    CLUSTER_EVENT_NODE_ADDED,
    CLUSTER_EVENT_NODE_CHANGED,
    CLUSTER_EVENT_NODE_GONE,
    CLUSTER_EVENT_NODE_OPENED, /* its taints changed or it was uncordoned; the hint is not asked */
    /* Of any other kind in the view.  A plugin names the kinds in `retry_kinds`. */
    CLUSTER_EVENT_OBJECT_ADDED,
    CLUSTER_EVENT_OBJECT_CHANGED,
    CLUSTER_EVENT_OBJECT_GONE,
    CLUSTER_EVENT_TYPES
};

#define POD_EVENTS                                                                                           \
    (BIT(CLUSTER_EVENT_POD_BOUND) | BIT(CLUSTER_EVENT_POD_CHANGED) | BIT(CLUSTER_EVENT_POD_GONE) |           \
     BIT(CLUSTER_EVENT_SELF_CHANGED))
#define NODE_EVENTS                                                                                          \
    (BIT(CLUSTER_EVENT_NODE_ADDED) | BIT(CLUSTER_EVENT_NODE_CHANGED) | BIT(CLUSTER_EVENT_NODE_GONE) |        \
     BIT(CLUSTER_EVENT_NODE_OPENED))
#define OBJECT_EVENTS                                                                                        \
    (BIT(CLUSTER_EVENT_OBJECT_ADDED) | BIT(CLUSTER_EVENT_OBJECT_CHANGED) | BIT(CLUSTER_EVENT_OBJECT_GONE))

/* Something that may be worth another attempt.  Each side is NULL where the pod or the node was not, or is
 * not. */
struct cluster_event {
    enum cluster_event_type type;
    const struct shape *pod_before, *pod_after;
    const struct object *node_before, *node_after;
    const struct object *object_before, *object_after;
};

/* Pods leave the queue by `first` and then `second`, lowest first, and then in order of creation. */
struct queue_place {
    int64_t first, second;
};

struct permit {
    enum { PERMIT_ALLOW, PERMIT_REFUSE, PERMIT_WAIT } answer;
    /* A pod that waits holds its node until loop_allow or loop_reject, or for this long. */
    usec timeout;
    struct reason reason; /* of that wait */
};

struct kube_plugin {
    const char *name;
    uint64_t points;
    int32_t weight; /* in the default profile */
    enum dependence dependence;
    bool opaque;       /* its verdicts may follow more than the shape and the cluster, so none is kept */
    bool judges_room;  /* its filter's reasons are the pod's needs, by position */
    bool packs_gpus;   /* where it scores, ties follow one random order of the nodes for the whole run */
    bool skips_by_pod; /* whether its pre_score says to run does not follow the nodes, so it may be given none
                        */
    bool needs_pre_filter, needs_pre_score; /* upstream fails every cycle without them */

    const struct field *arg_fields;
    const void *(*configure)(struct decoder *decoder, struct value args); /* `args` may be absent */
    size_t state_size;
    void (*release)(void *state);

    /* Catch up with the cluster.  Called before every decision of every profile, as upstream takes a
     * snapshot. */
    void (*follow)(const struct call *call);

    /* Called again whenever a trial has changed the cluster.  NULL is STAGE_RUN. */
    enum stage (*pre_filter)(const struct call *call);
    filter_status (*filter)(const struct call *call, uint32_t node);
    const char *const *reasons; /* upstream's words, by bit */
    void (*describe)(const struct call *call, unsigned reason, struct text *out); /* instead of `reasons` */

    /* With a declared dependence it must not look at the nodes, and may be given none.  NULL is STAGE_RUN. */
    enum stage (*pre_score)(const struct call *call, const uint32_t *nodes, size_t count);
    int64_t (*score)(const struct call *call, uint32_t node);
    void (*normalize)(const struct call *call, const uint32_t *nodes, int64_t *scores,
                      size_t count); /* to 0..100 */

    /* Optional: which of the chosen node's GPUs a sharing pod takes.  The first score that has it is asked.
     */
    uint8_t (*choose_gpu)(const struct call *call, uint32_t node);

    /* Optional: shown the feasible nodes when their scores have come from a cache, and not from `score`.
     * It returns whether it has any use for them, and may be shown none to learn that. */
    bool (*check_scores)(const struct call *call, const uint32_t *nodes, size_t count);

    /* An extender's: judge together the nodes that a scan has found, and edit a preemption's candidates. */
    void (*filter_nodes)(const struct call *call, const uint32_t *nodes, filter_status *statuses,
                         size_t count);
    void (*process_preemption)(const struct call *call, struct preemption *preemption);

    /* For DEPENDS_ON_USAGE, optional: the same answers for the BLOCK nodes from `first` in the lineup. */
    uint64_t (*filter_block)(const struct call *call, const struct node_snapshot *node_snapshot,
                             size_t first);
    void (*score_block)(const struct call *call, const struct node_snapshot *node_snapshot, size_t first,
                        int32_t *scores);

    /* Whether an event of a type in `retry_events` could help a pod that this plugin refused.  NULL is yes.
     */
    uint64_t retry_events;
    bool retry_kinds[KINDS]; /* for OBJECT_EVENTS, as in { [KIND_SERVICE] = true } */
    bool (*queueing_hint)(const struct call *call, const struct cluster_event *event);

    /* The rest run only in a replay, and may make the requests in loop.h. */

    /* The view is about to take this change, which may be the assuming or forgetting of a pod that has not
     * been bound.  The cycle has no pod. */
    void (*observe)(const struct call *call, const struct change *change);

    bool (*pre_enqueue)(const struct call *call); /* false gates the pod until it is next updated */
    struct queue_place (*queue_sort)(const struct call *call, usec arrived); /* once, as it joins the queue */

    /* The pod fits nowhere, and preemption found no victims.  It may correct the cause of the pod's wait. */
    void (*post_filter)(const struct call *call, struct reason *reason);

    /* The view has the pod on the node in all three.  `reserve` may refuse with false.  If the pod is not
     * bound after all, every plugin's `unreserve` is called, even where its `reserve` was not. */
    bool (*reserve)(const struct call *call, uint32_t node);
    void (*unreserve)(const struct call *call, uint32_t node);
    struct permit (*permit)(const struct call *call, uint32_t node);

    bool (*bind)(const struct call *call,
                 uint32_t node); /* false fails the binding that is about to be sent */
};

/* Upstream's DefaultNormalizeScore: as a percentage of the highest, or 100 less that. */
void normalize_to_highest(int64_t *scores, size_t count, bool reversed);

/* NodeResourcesFit's arguments, with these in place of its ignoredResources. */
const void *resources_fit_ignoring(struct arena *arena, const void *args, const sym *names, size_t count);

/* In the order of the default profile; NULL ends the list. */
extern const struct kube_plugin *const default_plugins[];

/* One of those, or of the built-in plugins that are off unless a profile enables them; else NULL. */
const struct kube_plugin *builtin_plugin(const char *name);

/* Those that other code names.  plugins.def lists them all. */
extern const struct kube_plugin scheduling_gates_plugin, node_unschedulable_plugin, taint_toleration_plugin,
    node_affinity_plugin, node_ports_plugin, resources_fit_plugin, volume_binding_plugin,
    topology_spread_plugin, pod_affinity_plugin, dynamic_resources_plugin, preemption_plugin,
    balanced_allocation_plugin, image_locality_plugin, tier_reservation_plugin;

#endif
