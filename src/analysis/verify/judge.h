/* judge.h - the walk through a recording's decisions, for the files that make up a verification */
#ifndef ANALYSIS_VERIFY_JUDGE_H
#define ANALYSIS_VERIFY_JUDGE_H

#include "analysis/verify/verify.h"
#include "policy/kube/framework/message.h"
#include "policy/recorded/panel.h"

/* A refusal that named a node, and the pods that are seen to be marked as victims because of it. */
struct nomination {
    uint32_t pod, node;
    usec received;
    index_vec marked;
    bool contested; /* another one named the same node at about the same time */
};

/* One recorded act, as it is put to a panel. */
struct hearing {
    enum act act;
    const struct moment *moment;
    const struct nomination *nomination; /* of a preemption */
    uint32_t scan_start;
};

struct ruling {
    bool explains; /* the caller wants the last two; the panel must then decide in detail */
    enum finding finding;
    const char *plugin;
    struct text account; /* why, if it is a disagreement */
};

struct judge {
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
void judge_decisions(const struct policy *policy, struct run *history, const struct verify_options *options,
                     struct verification *out);

/* rulings.c: the policy's own decision on the act's pod; then that decision in the form of a recording's
 * decisions file; and the act against the panel's state. */
void decide_as_recorded(struct judge *judge, struct panel *panel, const struct hearing *hearing,
                        struct decision *decision);
json_t *decision_json(struct judge *judge, struct panel *panel, const struct hearing *hearing,
                      const struct decision *decision);
void rule_on(struct judge *judge, struct panel *panel, const struct hearing *hearing, struct ruling *ruling);

/* nominations.c: find them, and move each before the marks on its victims, which are often logged first. */
void find_nominations(struct judge *judge);
void release_nominations(struct judge *judge);
bool may_be_victim(const struct judge *judge, const struct nomination *nomination, uint32_t pod);

/* hindsight.c: a second cluster that can be wound back. */
struct hindsight {
    struct panel panel;
    VEC(struct change) inverses; /* by moment; CHANGE_POD_CREATED where there is none */
};

void hindsight_follow(struct hindsight *hindsight, const struct moment *moment);

/* Whether some state that the scheduler could have been looking at allows the act. */
bool hindsight_allows(struct hindsight *hindsight, struct judge *judge, const struct hearing *hearing);

#endif
