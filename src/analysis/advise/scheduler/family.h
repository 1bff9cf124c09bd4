/* family.h - what a family of changes to a policy is written against
 *
 * A family is one file in families/, and one line in families.def.  It is shown each document of the policy.
 * For each change that is worth a replay, it edits a draft of the document and offers it. */
#ifndef ANALYSIS_ADVISE_SCHEDULER_FAMILY_H
#define ANALYSIS_ADVISE_SCHEDULER_FAMILY_H

#include "analysis/advise/scheduler/experiment.h"
#include "analysis/advise/scheduler/policy_documents.h"
#include "base/bits.h"

/* Its texts are literals, or come from findings_text. */
struct policy_edit {
    const char *topic;  /* a candidate has at most one edit on each topic in a document */
    const char *title;  /* as in struct advice */
    const char *what;   /* follows "The change", as in "sets clientConnection.qps to 200" */
    const char *caveat; /* a sentence on a harm that replays do not measure; or NULL */
    const char *how;    /* a sentence on how to put it into effect */
    double size;        /* 1 for one setting.  A larger edit must gain more to be chosen. */
    size_t document;    /* proposal_offer sets it */
};

/* The user's policy with some edits. */
struct candidate {
    json_t *documents; /* see policy_documents.h */
    VEC(struct policy_edit) edits;
    struct remedy remedy;
    struct policy *policy; /* as loaded from the remedy */
    struct series series;
    double rank; /* lower is better */
};

typedef VEC(struct candidate) candidate_list;

struct proposal {
    const struct experiment *experiment;
    struct findings *findings;
    const struct candidate *current; /* the best so far, which the drafts build on */
    const struct series *evidence;   /* its replays */
    size_t document;                 /* the index of the document that the family is shown */
    json_t *draft;                   /* all the documents of the latest draft */
    candidate_list offered;
};

/* Start a draft, and return its copy of the document that the family is shown. */
json_t *proposal_draft(struct proposal *proposal);

/* Offer the draft.  One that changes nothing, or repeats another, is dropped. */
void proposal_offer(struct proposal *proposal, struct policy_edit edit);

static inline bool proposal_is_for(const struct proposal *proposal, enum goal_kind goal)
{
    return proposal->experiment->goal->kind == goal;
}

/* Whether the goal is waits, and these causes, given as bits, have a share of them that is worth a replay. */
bool proposal_may_shorten(const struct proposal *proposal, uint64_t causes);

#define CAUSES_OF_ROOM (BIT(CAUSE_SHORTAGE) | BIT(CAUSE_FRAGMENTATION))

/* Whether it could serve the goal to put pods on other nodes. */
bool proposal_may_gain_by_placement(const struct proposal *proposal);

/* The resource for which pods wait longest, or else the one that is used most; or NULL. */
const char *proposal_scarce_resource(const struct proposal *proposal);

/* For a KubeSchedulerConfiguration: its number of profiles, and one of a draft's.  A configuration that lists
 * none has one, which is then added. */
size_t profile_count(const json_t *configuration);
json_t *profile_made(json_t *configuration, size_t index);

/* The `args` of a plugin in a profile of kube-scheduler or a descheduler.  They are added if absent. */
json_t *plugin_args_made(json_t *profile, const char *plugin);

/* Make a profile of kube-scheduler prefer the fullest nodes, with no score for balance. */
void profile_pack(json_t *profile);

#define HOW_FOR_SCHEDULER "Restart kube-scheduler with this configuration as its --config."
#define HOW_FOR_KUEUE "Put this configuration into Kueue's ConfigMap, and restart Kueue."
#define HOW_FOR_DESCHEDULER "Put this policy into the descheduler's ConfigMap, and restart the descheduler."

#define FAMILY(name) void name(struct proposal *proposal, const json_t *document);
#include "analysis/advise/scheduler/families.def"
#undef FAMILY

/* The candidates that every family offers on top of `current`.  They are not loaded yet. */
candidate_list propose_candidates(const struct experiment *experiment, const struct candidate *current,
                                  const struct series *evidence);

void candidate_release(struct candidate *candidate);

#endif
