/* change_replay.h - one replay of a cluster, with or without the manifests that are applied to it */
#ifndef ANALYSIS_FIT_CHANGE_REPLAY_H
#define ANALYSIS_FIT_CHANGE_REPLAY_H

#include "engine/rollout_state.h"
#include "input/history/rewrite.h"
#include "input/load.h"
#include "policy/component/policy.h"

/* What all the replays for one answer have in common. */
struct replay_setup {
    /* Load the policy that `spec` names for a trace.  Return NULL on failure, with `err` set. */
    struct policy *(*load_policy)(void *context, struct trace *trace, const char *spec);
    void *context;
    const char *policy;
    uint64_t seed;
    struct progress progress;
    struct places *places; /* of the manifests, for messages; or NULL */
    struct error *err;
};

/* A zeroed struct is empty and ready. */
struct change_replay {
    struct trace *trace;
    applied_manifests applied;
    const char *requested_policy;
    struct text policy_name; /* with what was added for the cluster's queues and gangs */
    struct policy *policy;
    struct run *run;
    VEC(struct rollout_state) final_states; /* by pod */
};

/* Build the trace of these writes, whose texts are in the catalog of `source`.  CronJobs create Jobs before
 * `until`, or for a day if it is NEVER.  This and the next return 0, or -1 with the setup's error set. */
int change_replay_build(struct change_replay *replay, const struct replay_setup *setup,
                        const struct trace *source, const write_list *writes, usec until);

/* Run the trace until it settles.  Batch schedulers join the policy if the trace has work for them.  Of the
 * work that is submitted from `stops_from` on, none is submitted while an earlier pod of it has no node. */
int change_replay_run(struct change_replay *replay, const struct replay_setup *setup, usec stops_from);

/* Leaves the replay empty and ready. */
void change_replay_release(struct change_replay *replay);

static inline bool run_pod_is_active(const struct run_pod *pod)
{
    return pod->stopping == NEVER && pod->ended == NEVER;
}

#endif
