/* framework.h - where would kube-scheduler put this pod, in the cluster as it stands?
 *
 * Deciding commits nothing: a replay then acts on the answer, and verification and explanation only read it.
 * Answers point into the decider, and are good until it is next asked anything. */
#ifndef POLICY_KUBE_FRAMEWORK_FRAMEWORK_H
#define POLICY_KUBE_FRAMEWORK_FRAMEWORK_H

#include "policy/kube/framework/config.h"
#include "run/run.h"

enum framework_mode {
    DECIDE_FAST,
    DECIDE_REFERENCE, /* no cache and no shortcut; the same answers */
    DECIDE_IN_DETAIL, /* asks every plugin about every node that it scans, and keeps each plugin's scores */
};

struct question {
    uint32_t pod;
    uint32_t profile;
    uint32_t scan_start;
    int32_t sample_percent; /* negative for the profile's own */
    uint64_t seed, attempt;
    bool only_best; /* the decision may lack nodes that are neither first nor second, and points that all
                       share */
};

/* How many nodes each plugin refused, and for what. */
struct rejections {
    uint32_t nodes[MOST_PLUGINS];
    uint32_t by_reason[MOST_PLUGINS][MOST_REASONS];
    uint32_t resolvable; /* nodes on which preemption might help */
    uint32_t total;
};

struct refusal {
    const char *outright; /* a pre-filter's reason, or NULL */
    uint64_t rejectors;   /* a bit for each of the profile's plugins */
    struct rejections rejections;
    filter_status *statuses; /* by node, each marked with its plugin; 0 for a node that passes or is absent */
};

struct decision {
    uint32_t node; /* NONE if the pod is refused */
    uint32_t runner_up;
    uint32_t next_start;
    uint8_t gpu; /* the one that it is to share there; 0 if no plugin says */
    const struct refusal *refusal;

    const uint32_t *feasible; /* the nodes found, in the order of the scan */
    size_t feasible_count;
    const int32_t *totals;               /* in the same order; NULL unless the nodes were scored */
    const int32_t *scores[MOST_PLUGINS]; /* in detail: weighted, by plugin; NULL for one that gave none */
};

/* `cluster` must have a census, and must outlive the decider. */
struct framework *framework_create(const struct kube_config *config, struct cluster *cluster,
                                   enum framework_mode mode);
void framework_destroy(struct framework *framework); /* accepts NULL */

/* Extenders and loaded plugins need a run whose pod ids are the cluster's, and abstain without one.  While
 * the decider rehearses, extenders abstain all the same. */
void framework_report_to(struct framework *framework, struct run *run);
void framework_set_dry_run(struct framework *framework, bool dry_run);

/* Take the snapshot with which every cycle begins.  Whoever rebuilds a past state calls this where cycles
 * were. */
void framework_snapshot(struct framework *framework);

/* A scheduling cycle, up to the choice of a node.  With `score_lone_node`, even a single feasible node is
 * scored. */
void decide(struct framework *framework, const struct question *question, bool score_lone_node,
            struct decision *decision);

/* The filters alone, on every node.  It is no cycle, so it leaves no trace in later scores. */
const struct refusal *framework_examine(struct framework *framework, uint32_t pod, uint32_t profile);

/* The same when all that matters is a refusal: NULL as soon as some node passes, with that node in *room. */
const struct refusal *framework_probe(struct framework *framework, uint32_t pod, uint32_t profile,
                                      uint32_t *room);

/* The filters alone, on these nodes from position `from` on: the position of the first that passes, or NONE.
 * It uses no cache, so it suits a cluster whose nodes keep changing. */
uint32_t framework_first_fit(struct framework *framework, uint32_t pod, uint32_t profile,
                             const index_vec *nodes, size_t from);

/* The position of a node among a decision's feasible ones, or NONE. */
uint32_t decision_position(const struct decision *decision, uint32_t node);

/* Of a decision in detail: the plugin that most favours the node at one position over that at another, and by
 * how much.  NONE if none does. */
uint32_t decision_margin(const struct decision *decision, size_t winner, size_t loser, int32_t *margin);

/* How many feasible nodes end a scan of `nodes`. */
size_t framework_sample_size(const struct profile *profile, int32_t sample_percent, size_t nodes);

/* Whether the event is worth another attempt for a pod that these plugins refused. */
bool framework_queueing_hint(struct framework *framework, uint32_t pod, uint32_t profile, uint64_t rejectors,
                             const struct cluster_event *event);

/* Let the plugins of this decider act on a scheduler's loop. */
void framework_set_scheduler(struct framework *framework, struct kube_scheduler *scheduler);

/* One of a profile's plugins, ready to be asked about a pod, which may be NONE. */
const struct call *framework_call(struct framework *framework, uint32_t pod, uint32_t profile, size_t plugin);

/* The rest are about the pod that was last asked about. */

/* How long its cycle, and any preemption, waited for extenders. */
usec framework_delay(const struct framework *framework);

/* Whether pods on other nodes had a say in the verdicts. */
bool framework_looked_afar(const struct framework *framework);

/* The one cause that best accounts for a refusal. */
struct reason framework_cause(struct framework *framework, const struct refusal *refusal);

/* A verdict's reasons in upstream's words. */
void framework_describe(struct framework *framework, filter_status marked, struct text *out);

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
