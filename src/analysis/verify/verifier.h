/* verifier.h - the walk through a recording's decisions, for the files that make up a verification */
#ifndef ANALYSIS_VERIFY_VERIFIER_H
#define ANALYSIS_VERIFY_VERIFIER_H

#include "analysis/verify/verification.h"
#include "policy/kube/framework/message.h"
#include "policy/recorded/rebuilt_cluster.h"

/* A refusal that named a node, and the pods that are seen to be marked as victims because of it. */
struct nomination {
    uint32_t pod, node;
    usec received;
    index_vec marked;
    bool overlaps; /* another one named the same node at about the same time */
};

/* One recorded act, as it is put to a panel. */
struct recorded_decision {
    enum act act;
    const struct moment *moment;
    const struct nomination *nomination; /* of a preemption */
    uint32_t scan_start;
};

struct check_result {
    bool explains; /* the caller wants the last two; the panel must then decide in detail */
    enum finding finding;
    const char *plugin;
    struct text account; /* why, if it is a disagreement */
};

struct verifier {
    const struct trace *trace;
    const struct settings *settings;
    timeline moments;
    usec lag; /* the longest that a scheduler's view is taken to trail */
    VEC(struct nomination) nominations;
    struct map nomination_of; /* by event */
    struct map marked_at;     /* pod to its POD_MARKED event */
    struct preemption preemption;
};

/* `history` is the recorded run, where plugins and extenders report. */
void verify_decisions(const struct policy *policy, struct run *history, const struct verify_options *options,
                      struct verification *out);

/* rulings.c: the policy's own decision on the act's pod; then that decision in the form of a recording's
 * decisions file; and the act against the panel's state. */
void decide_as_recorded(struct verifier *verifier, struct rebuilt_cluster *rebuilt,
                        const struct recorded_decision *recorded_decision, struct decision *decision);
json_t *decision_json(struct verifier *verifier, struct rebuilt_cluster *rebuilt,
                      const struct recorded_decision *recorded_decision, const struct decision *decision);
void check_decision(struct verifier *verifier, struct rebuilt_cluster *rebuilt,
                    const struct recorded_decision *recorded_decision, struct check_result *result);

/* nominations.c: find them, and move each before the marks on its victims, which are often logged first. */
void find_nominations(struct verifier *verifier);
void release_nominations(struct verifier *verifier);
bool may_be_victim(const struct verifier *verifier, const struct nomination *nomination, uint32_t pod);

/* hindsight.c: a second cluster that can be wound back. */
struct lagged_view {
    struct rebuilt_cluster rebuilt;
    VEC(struct change) inverses; /* by moment; CHANGE_POD_CREATED where there is none */
};

void lagged_view_follow(struct lagged_view *lagged_view, const struct moment *moment);

/* Whether some state that the scheduler could have been looking at allows the act. */
bool lagged_view_allows(struct lagged_view *lagged_view, struct verifier *verifier,
                        const struct recorded_decision *recorded_decision);

#endif
