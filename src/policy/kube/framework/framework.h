/* framework.h - run kube-scheduler's filters and scores for one pod, on the cluster as it is now
 *
 * Deciding commits nothing.  A replay acts on the answer afterwards, while `verify` and `explain` only read
 * it.  An answer points into the framework, and is valid until the next call to the framework. */
#ifndef POLICY_KUBE_FRAMEWORK_FRAMEWORK_H
#define POLICY_KUBE_FRAMEWORK_FRAMEWORK_H

#include "policy/kube/framework/config.h"
#include "run/run.h"

enum framework_mode {
    DECIDE_FAST,
    DECIDE_REFERENCE, /* uses no cache and no shortcut, and gives the same answers */
    DECIDE_IN_DETAIL, /* calls every plugin on every scanned node, and keeps each plugin's scores */
};

struct question {
    uint32_t pod;
    uint32_t profile;
    uint32_t scan_start;
    int32_t sample_percent; /* negative to use the profile's percentageOfNodesToScore */
    uint64_t seed, attempt;
    /* Let the decision omit nodes that rank below second, and points that every node gets alike. */
    bool only_best;
    const index_vec *within; /* if not NULL, only these nodes are examined, and a failure has no `refusal` */
};

/* How many nodes each plugin refused, and for which reasons. */
struct rejections {
    uint32_t nodes[MOST_PLUGINS];
    uint32_t by_reason[MOST_PLUGINS][MOST_REASONS];
    uint32_t resolvable; /* nodes on which preemption might help */
    uint32_t total;
};

struct refusal {
    const char *pre_filter_reason; /* the reason if a pre-filter refused the pod, else NULL */
    uint64_t rejectors;            /* a bit for each of the profile's plugins that refused a node */
    struct rejections rejections;
    /* By node, each marked with the plugin that refused.  0 for a node that passes or is absent. */
    filter_status *statuses;
};

struct decision {
    uint32_t node; /* NONE if the pod is refused */
    uint32_t runner_up;
    uint32_t next_start;
    uint8_t gpu; /* the GPU that the pod is to share on that node; 0 if no plugin chose one */
    const struct refusal *refusal;

    const uint32_t *feasible; /* the feasible nodes, in scan order */
    size_t feasible_count;
    const int32_t *totals; /* in the same order; NULL unless the nodes were scored */
    /* With DECIDE_IN_DETAIL: each plugin's weighted scores, or NULL for a plugin that gave none. */
    const int32_t *scores[MOST_PLUGINS];
};

/* `cluster` must keep topology counts, and must outlive the framework. */
struct framework *framework_create(const struct kube_config *config, struct cluster *cluster,
                                   enum framework_mode mode);
void framework_destroy(struct framework *framework); /* accepts NULL */

/* Extenders and loaded plugins need a run whose pod ids match the cluster's.  Without a run they are
 * skipped. */
void framework_report_to(struct framework *framework, struct run *run);

/* Let causes take account of the run's DaemonSets and of the nodes that its autoscaler may add.
 * framework_report_to does this too. */
void framework_explain_for(struct framework *framework, const struct run *run);

/* Behave as another version from now on, as after an upgrade.  At first it is the configuration's. */
void framework_set_version(struct framework *framework, kube_version version);
struct kube_release framework_release(const struct framework *framework);

/* Switch between DECIDE_FAST and DECIDE_IN_DETAIL. */
void framework_set_mode(struct framework *framework, enum framework_mode mode);

/* A dry run is a cycle that no real scheduler would make, so it calls no extender. */
void framework_set_dry_run(struct framework *framework, bool dry_run);

/* Update the snapshot of the nodes, as every scheduling cycle does first.  Code that rebuilds a past state
 * must call this wherever a cycle took place. */
void framework_snapshot(struct framework *framework);

/* Run a scheduling cycle up to the choice of a node.  With `score_lone_node`, scores are computed even if
 * only one node is feasible. */
void decide(struct framework *framework, const struct question *question, bool score_lone_node,
            struct decision *decision);

/* Run only the filters, on every node.  This is not a scheduling cycle, so later scores are not affected. */
const struct refusal *framework_examine(struct framework *framework, uint32_t pod, uint32_t profile);

/* Like framework_examine, but stop at the first node that passes: return NULL, with that node in *room. */
const struct refusal *framework_probe(struct framework *framework, uint32_t pod, uint32_t profile,
                                      uint32_t *room);

/* Run only the filters, on `nodes` from position `from` onward.  Return the position of the first node that
 * passes, or NONE.  No cache is used, which suits a cluster whose nodes keep changing. */
uint32_t framework_first_fit(struct framework *framework, uint32_t pod, uint32_t profile,
                             const index_vec *nodes, size_t from);

/* The position of a node among a decision's feasible nodes, or NONE. */
uint32_t decision_position(const struct decision *decision, uint32_t node);

/* For a decision made with DECIDE_IN_DETAIL: the plugin that most favours the node at position `winner` over
 * the node at position `loser`, with the difference in *margin.  NONE if no plugin favours `winner`. */
uint32_t decision_margin(const struct decision *decision, size_t winner, size_t loser, int32_t *margin);

/* How many feasible nodes a scan looks for among `nodes` nodes: upstream's numFeasibleNodesToFind. */
size_t framework_sample_size(const struct profile *profile, int32_t sample_percent, size_t nodes);

/* Whether the event justifies another attempt for a pod that the plugins in `rejectors` refused. */
bool framework_queueing_hint(struct framework *framework, uint32_t pod, uint32_t profile, uint64_t rejectors,
                             const struct cluster_event *event);

/* Let this framework's plugins make the requests in loop.h to the scheduler. */
void framework_set_scheduler(struct framework *framework, struct kube_scheduler *scheduler);

/* Prepare a call to one of a profile's plugins about a pod.  `pod` may be NONE. */
const struct call *framework_call(struct framework *framework, uint32_t pod, uint32_t profile, size_t plugin);

/* Why the pod could use no node even if every node were empty.  The cause is CAUSES if it could use one. */
struct reason framework_lasting_cause(struct framework *framework, uint32_t pod, uint32_t profile);

/* The remaining functions describe the pod that the framework last examined. */

/* How long the pod's cycle, including any preemption, waited for extenders. */
usec framework_delay(const struct framework *framework);

/* Whether a node's filter result may have depended on the pods of other nodes. */
bool framework_used_other_nodes(const struct framework *framework);

/* The single cause that best explains a refusal, judged for this pod alone: see cause.c. */
struct reason framework_cause(struct framework *framework, const struct refusal *refusal);

/* Whether the pod could use the node if it had room. */
bool framework_may_use(const struct framework *framework, const struct refusal *refusal, uint32_t node);

/* The marked status that the named filter gives a node, even if an earlier filter has refused the node. */
filter_status framework_status_from(const struct framework *framework, const struct refusal *refusal,
                                    const char *plugin, uint32_t node);

/* The most of a resource that one pod can get on the node: what is allocatable, less its DaemonSet pods. */
int64_t framework_node_size(struct framework *framework, uint32_t node, uint32_t resource);

/* Write a filter status's reasons in upstream's words. */
void framework_describe(struct framework *framework, filter_status marked, struct text *out);

/* A marked filter status also holds, above its reasons, the index of the plugin that gave it. */
enum { STATUS_PLUGIN_SHIFT = MOST_REASONS };

static inline size_t filter_status_plugin(filter_status marked)
{
    return (marked & ~UNRESOLVABLE) >> STATUS_PLUGIN_SHIFT;
}

static inline filter_status filter_status_reasons(filter_status marked)
{
    return marked & (REASON(MOST_REASONS) - 1);
}

#endif
