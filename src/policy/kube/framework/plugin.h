/* plugin.h - the interface of the plugins in podsim's model of kube-scheduler
 *
 * The framework runs the cycle, and a plugin implements only the stages that it needs.  A filter looks at the
 * cluster as it is, which may include trial changes.  A filter returns bits, and a message is built only on
 * demand.  By default nothing is cached, which is always correct.  A plugin that declares its `dependence`
 * gets its results cached. */
#ifndef POLICY_KUBE_FRAMEWORK_PLUGIN_H
#define POLICY_KUBE_FRAMEWORK_PLUGIN_H

#include "base/bits.h"
#include "base/text.h"
#include "decode/decode.h"
#include "policy/kube/framework/node_snapshot.h"
#include "run/run.h"

/* Upstream's extension points. */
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

/* 0 if the node passes.  Otherwise a bit for each of the plugin's reasons, plus UNRESOLVABLE if preemption
 * cannot help. */
typedef uint32_t filter_status;
enum { MOST_REASONS = 24 };
#define REASON(index) ((filter_status)1 << (index))
#define REASONS(...) ((const char *const[]){ __VA_ARGS__, NULL })
#define UNRESOLVABLE ((filter_status)1 << 31)

/* What a plugin's results depend on, and so how they may be cached. */
enum dependence {
    DEPENDS_ON_ANYTHING,
    DEPENDS_ON_NODE, /* the pod's node selector, node affinity and tolerations, and the Node object */
    /* The pod's requests, and the node's allocatable and used amounts.  The score is not normalised. */
    DEPENDS_ON_USAGE,
};

enum stage {
    STAGE_SKIP, /* the plugin does not apply to this pod */
    STAGE_RUN,
    STAGE_ZERO, /* from pre_score only: every node scores 0 */
};

/* One attempt to place one pod. */
struct cycle {
    struct cluster *cluster;
    uint32_t pod_id;
    const struct pod *pod;
    const struct shape *shape;
    struct kube_release release;
    bool reference;                   /* use no cache */
    struct kube_scheduler *scheduler; /* for loop.h; NULL outside a replay's own cycles */

    /* A pre-filter may set one of these. */
    const char *refusal;   /* refuse the pod, for this reason, without examining any node */
    filter_status outside; /* examine only the nodes in `named`, and give the others this status */
    index_vec named;

    /* For extenders and loaded plugins. */
    struct run *run; /* for pod names, notes and errors; see framework_report_to */
    bool dry_run;    /* no real scheduler would make this attempt, so extenders are not called */
    /* An extender replied with whole nodes.  Upstream scores such nodes as if they had no pods. */
    bool bare_nodes;
    usec filter_time; /* time spent on extenders' filter and preempt calls, which run in sequence */
    usec score_time;  /* time spent on extenders' prioritize calls, which run in parallel */
};

struct preemption;

/* One plugin in one profile. */
struct call {
    const struct kube_plugin *plugin;
    struct cycle *cycle;
    const void *args; /* from `configure` */
    void *state;      /* `state_size` zeroed bytes that last for the run */
};

static inline bool call_has(const struct call *call, enum feature feature)
{
    return release_has(call->cycle->release, feature);
}

enum cluster_event_type {
    CLUSTER_EVENT_POD_BOUND,
    CLUSTER_EVENT_POD_CHANGED,
    CLUSTER_EVENT_POD_GONE,
    CLUSTER_EVENT_SELF_CHANGED,
    CLUSTER_EVENT_NODE_ADDED,
    CLUSTER_EVENT_NODE_CHANGED,
    CLUSTER_EVENT_NODE_GONE,
    CLUSTER_EVENT_NODE_OPENED, /* the node's taints changed, or it was uncordoned; no hint is asked */
    /* Events about any other kind in the view.  A plugin lists the kinds that it wants in `retry_kinds`. */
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

/* A change that may justify another attempt.  The `before` pointer is NULL if the object is new, and the
 * `after` pointer is NULL if the object is gone. */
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
    struct reason reason; /* why the pod waits */
};

struct kube_plugin {
    const char *name;
    uint64_t points;
    int32_t weight; /* in the default profile */
    enum dependence dependence;
    /* The filter may depend on more than the shape and the cluster, so its results are never cached. */
    bool opaque;
    /* The filter checks resources: reason N means that the node lacks the pod's Nth need. */
    bool checks_resources;
    /* If the plugin scores, ties are broken by one random order of the nodes, fixed for the whole run. */
    bool packs_gpus;
    /* The result of pre_score does not depend on the nodes, so pre_score may be called with no nodes. */
    bool skips_by_pod;
    bool needs_pre_filter, needs_pre_score; /* upstream fails every cycle if that stage is disabled */

    const struct field *arg_fields;
    const void *(*configure)(struct decoder *decoder, struct value args); /* `args` may be absent */
    size_t state_size;
    void (*release)(void *state);

    /* Update the plugin's state from the cluster.  Called before every decision of every profile, at the
     * point where upstream takes its snapshot. */
    void (*follow)(const struct call *call);

    /* pre_filter is called again whenever a trial has changed the cluster.  NULL means STAGE_RUN. */
    enum stage (*pre_filter)(const struct call *call);
    filter_status (*filter)(const struct call *call, uint32_t node);
    /* Optional, for DEPENDS_ON_ANYTHING: a digest of all that the filter reads, other than the pod's shape,
     * the node and the pods on it.  While it stays the same, a node that has not changed is not filtered
     * again.  It is called after pre_filter. */
    uint64_t (*context_digest)(const struct call *call);
    const char *const *reasons; /* upstream's newest words, by bit: see release_wording */
    void (*describe)(const struct call *call, unsigned reason, struct text *out); /* instead of `reasons` */

    /* If the plugin declares a dependence, pre_score must not read `nodes`, which may be empty.  NULL means
     * STAGE_RUN. */
    enum stage (*pre_score)(const struct call *call, const uint32_t *nodes, size_t count);
    int64_t (*score)(const struct call *call, uint32_t node);
    /* Optional: the results of `score` for all the nodes in one call. */
    void (*score_nodes)(const struct call *call, const uint32_t *nodes, int64_t *scores, size_t count);
    /* Scale the scores to the range 0 to 100. */
    void (*normalize)(const struct call *call, const uint32_t *nodes, int64_t *scores, size_t count);

    /* Optional: choose a GPU of the selected node for a pod that shares one.  Only the first score plugin
     * that has this function is asked. */
    uint8_t (*choose_gpu)(const struct call *call, uint32_t node);

    /* Optional: called with the feasible nodes when their scores came from a cache, and not from `score`.
     * Return whether the plugin needs to see those nodes.  The framework may pass no nodes, only to learn
     * that. */
    bool (*check_scores)(const struct call *call, const uint32_t *nodes, size_t count);

    /* For extenders: filter in one call all the nodes that a scan found, and edit a preemption's
     * candidates. */
    void (*filter_nodes)(const struct call *call, const uint32_t *nodes, filter_status *statuses,
                         size_t count);
    void (*process_preemption)(const struct call *call, struct preemption *preemption);

    /* Optional, for DEPENDS_ON_USAGE: the results of `filter` and `score` for BLOCK nodes at once, starting
     * at position `first` of the node snapshot. */
    uint64_t (*filter_block)(const struct call *call, const struct node_snapshot *node_snapshot,
                             size_t first);
    void (*score_block)(const struct call *call, const struct node_snapshot *node_snapshot, size_t first,
                        int32_t *scores);

    /* Optional, for DEPENDS_ON_ANYTHING: of the nodes whose bits are set in `mask`, those that pass `filter`.
     * `nodes` holds node ids up to the highest such bit. */
    uint64_t (*filter_among)(const struct call *call, const uint32_t *nodes, uint64_t mask);

    /* The types of event that may help a pod that this plugin refused. */
    uint64_t retry_events;
    bool retry_kinds[KINDS]; /* for OBJECT_EVENTS, as in { [KIND_SERVICE] = true } */
    /* Whether one event of those types may help the pod.  NULL means yes. */
    bool (*queueing_hint)(const struct call *call, const struct cluster_event *event);

    /* The remaining stages run only in a replay, and may make the requests in loop.h. */

    /* Called just before the scheduler's view takes a change.  That includes assuming a pod on a node, and
     * forgetting an assumed pod.  The cycle has no pod. */
    void (*observe)(const struct call *call, const struct change *change);

    bool (*pre_enqueue)(const struct call *call); /* false gates the pod until it is next updated */
    /* Called when the pod joins the queue.  With `sorts_again`, also when a plugin has rejected the pod. */
    struct queue_place (*queue_sort)(const struct call *call, usec arrived);
    bool sorts_again;

    /* Called when the pod fits on no node and preemption found no victims.  The plugin may change `reason`,
     * which is why the pod waits. */
    void (*post_filter)(const struct call *call, struct reason *reason);

    /* In these three stages the view already has the pod on the node.  `reserve` returns false to refuse the
     * pod.  If the pod is not bound after all, every plugin's `unreserve` is called, even if its `reserve`
     * was not. */
    bool (*reserve)(const struct call *call, uint32_t node);
    void (*unreserve)(const struct call *call, uint32_t node);
    struct permit (*permit)(const struct call *call, uint32_t node);

    /* Return false to fail the binding that is about to be sent. */
    bool (*bind)(const struct call *call, uint32_t node);
};

/* Upstream's DefaultNormalizeScore: turn each score into a percentage of the highest.  With `reversed`,
 * subtract that percentage from 100. */
void normalize_to_highest(int64_t *scores, size_t count, bool reversed);

/* A copy of NodeResourcesFit's arguments, with `names` as its ignoredResources. */
const void *resources_fit_ignoring(struct arena *arena, const void *args, const sym *names, size_t count);

/* The weight that NodeResourcesFit's arguments give a resource in the score, or 0. */
int64_t resources_fit_weight(const void *args, uint32_t resource);

/* Whether NodeResourcesFit, with these arguments, is sure to refuse a node that lacks the resource. */
bool resources_fit_always_checks(const void *args, const struct cluster *cluster, uint32_t resource);

/* In the order of the default profile; NULL ends the list. */
extern const struct kube_plugin *const default_plugins[];

/* The built-in plugin of that name, whether default or optional; NULL if there is none. */
const struct kube_plugin *builtin_plugin(const char *name);

/* The plugins that other code refers to.  plugins.def lists every built-in plugin. */
extern const struct kube_plugin scheduling_gates_plugin, node_unschedulable_plugin, taint_toleration_plugin,
    node_affinity_plugin, node_ports_plugin, resources_fit_plugin, volume_binding_plugin,
    volume_limits_plugin, volume_restrictions_plugin, volume_zone_plugin, topology_spread_plugin,
    pod_affinity_plugin, dynamic_resources_plugin, preemption_plugin, balanced_allocation_plugin,
    image_locality_plugin, node_declared_features_plugin, tier_reservation_plugin, gang_scheduling_plugin,
    topology_placement_plugin;

#endif
