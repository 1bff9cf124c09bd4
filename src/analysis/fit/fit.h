/* fit.h - would these manifests roll out on this cluster?
 *
 * The manifests are applied as `kubectl apply` would, and the engine runs until the cluster settles.  The
 * answer is yes if the API server takes every manifest and every rollout completes. */
#ifndef ANALYSIS_FIT_FIT_H
#define ANALYSIS_FIT_FIT_H

#include "analysis/common/answer.h"
#include "analysis/fit/headroom.h"
#include "analysis/fit/side_effects.h"

struct fit_request {
    struct trace *input; /* the cluster, read with the manifests as its change: see load_options */
    struct replay_setup setup;
    usec at;        /* the time in the input whose cluster to use; NEVER for its end */
    int64_t copies; /* that must fit */
    word_list ignored;
};

struct fit_result {
    enum answer answer;
    int64_t copies_wanted;
    size_t nodes, pods, pending; /* in the cluster, before the change */

    const char *only_namespace; /* that of all a snapshot's pods, as without `kubectl get -A`; or NULL */
    fit_items items;
    int64_t wanted, placed, replaced; /* pods, over all items */
    usec took;                        /* until the last rollout is complete, and the last job has started */
    victim_list victims;
    added_nodes_list added_nodes;
    struct headroom headroom; /* zeroed if an item fails */

    struct notes notes;
    struct change_replay replay;
};

/* Return 0, or -1 with the setup's error set.  Release the result in both cases. */
int fit_manifests(const struct fit_request *request, struct fit_result *fit);
void fit_release(struct fit_result *fit);

#endif
