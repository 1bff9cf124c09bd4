/* verifier.h - the state and functions that the files of this folder share while they check a recording */
#ifndef ANALYSIS_VERIFY_VERIFIER_H
#define ANALYSIS_VERIFY_VERIFIER_H

#include "analysis/verify/verification.h"
#include "policy/kube/framework/message.h"
#include "policy/recorded/rebuilt_cluster.h"

/* A refusal that set nominatedNodeName, with the pods that the log marks as its preemption victims. */
struct nomination {
    uint32_t pod, node;
    usec received;
    index_vec marked;
    bool overlaps; /* another pod was nominated to the same node at about the same time */
};

/* One binding, refusal or preemption in the recording. */
struct recorded_decision {
    enum act act;
    const struct timeline_entry *entry;
    const struct nomination *nomination; /* set for a preemption */
    uint32_t scan_start;
};

struct check_result {
    /* Set by the caller to ask for `plugin` and `account`. */
    bool explains;
    enum finding finding;
    uint32_t next_start; /* where the scheduler's next scan would begin */
    const char *plugin;
    struct text account; /* the explanation of a disagreement */
};

struct verifier {
    const struct trace *trace;
    const struct settings *settings;
    timeline moments;
    usec lag; /* the longest time by which a scheduler's view is assumed to lag */
    VEC(struct nomination) nominations;
    struct map nomination_of; /* by event */
    struct map marked_at;     /* by pod: its POD_MARKED event */
    struct preemption preemption;
};

/* Check every recorded decision.  `history` is the run of `recorded`; plugins and extenders report their
 * notes and failures to it. */
void verify_decisions(const struct policy *policy, struct run *history, const struct verify_options *options,
                      struct verification *out);

/* In launches.c.  If the policy has Karpenter, check the type of each node that the recorded one launched. */
void verify_launches(const struct policy *policy, struct verification *out);

/* In decision_check.c.  decision_json gives the policy's own decision for the pod, as a line of
 * `verify --decisions`.  check_decision compares the recorded decision with what the policy could do in
 * `rebuilt`. */
json_t *decision_json(struct verifier *verifier, struct rebuilt_cluster *rebuilt,
                      const struct recorded_decision *recorded_decision);
void check_decision(struct verifier *verifier, struct rebuilt_cluster *rebuilt,
                    const struct recorded_decision *recorded_decision, struct check_result *result);

/* In nominations.c. find_nominations also reorders the timeline, so that each nomination comes before the
 * marks on its victims.  A log often has the marks first. */
void find_nominations(struct verifier *verifier);
void release_nominations(struct verifier *verifier);
bool may_be_victim(const struct verifier *verifier, const struct nomination *nomination, uint32_t pod);

/* In lagged_view.c.  A second copy of the cluster, whose recent changes can be undone. */
struct lagged_view {
    struct rebuilt_cluster rebuilt;
    /* The change that undoes each timeline entry, or CHANGE_POD_CREATED for none. */
    VEC(struct change) inverses;
};

void lagged_view_follow(struct lagged_view *lagged_view, const struct timeline_entry *entry);

/* Whether the decision agrees with some state of the cluster that the scheduler could have seen. */
bool lagged_view_allows(struct lagged_view *lagged_view, struct verifier *verifier,
                        const struct recorded_decision *recorded_decision);

#endif
