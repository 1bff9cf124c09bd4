/* explained_replay.h - the run that `explain` makes when it is given inputs and not a results file */
#ifndef CLI_EXPLAINED_REPLAY_H
#define CLI_EXPLAINED_REPLAY_H

#include "cli/explain_question.h"
#include "cli/loaded_inputs.h"
#include "results/db/database.h"

struct explained_replay {
    struct loaded_inputs loaded;
    struct run *run;         /* it keeps its wait periods if the question has a span */
    struct text policy_name; /* with the batch systems that a snapshot shows */
    struct text description; /* which policy was used, and what that means */
    bool
        starts_at_snapshot; /* the database then has the temporary table `snapshot_pods`: see explanation.h */
};

/* Replay the question's files, under -p or else the policy that suits the input and the question.  Open a
 * database in memory and store the run there.  Return the run's id, or 0 with the invocation's error set.
 * Close the database and then release the replay in either case. */
int64_t explained_replay_make(struct explained_replay *replay, const struct explain_question *question,
                              struct invocation *call, struct database *database);
void explained_replay_release(struct explained_replay *replay);

#endif
