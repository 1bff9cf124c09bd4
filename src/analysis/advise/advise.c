#include "analysis/advise/advise.h"

#include "analysis/common/answer.h"

static const struct check *const checks[] = {
#define CHECK(name) &(name),
#include "analysis/advise/checks.def"
#undef CHECK
    NULL
};

static int most_valuable_first(const void *left, const void *right)
{
    const struct advice *a = left;
    const struct advice *b = right;
    int order = COMPARE(b->value, a->value);
    order = order ? order : strcmp(a->check, b->check);
    return order ? order : strcmp(a->subject, b->subject);
}

static void gather_notes(const struct advice_request *request, const struct run *run, struct notes *notes)
{
    notes_merge(notes, &request->trace->reading_notes);
    notes_merge(notes, &request->trace->history_notes);
    notes_merge(notes, &run->notes);
}

int advise(const struct advice_request *request, struct findings *findings)
{
    struct replay_options options = {
        .seed = request->seed, .until = NEVER, .may_lack_pods = true, .progress = request->progress
    };
    if (request->policy->recorded)
        return error_set(request->err, "-p recorded shows history as it happened, so no change can be tried "
                                       "under it; choose a simulated policy, such as -p default");
    struct run *baseline = policy_run(request->policy, request->trace, &options, request->err);
    if (!baseline)
        return -1;
    findings->replays++;
    findings->check = "input";
    gather_notes(request, baseline, &findings->notes);
    if (notes_have_omission(&findings->notes))
        findings_gap(findings, GAP_CANNOT_TELL, NULL, "%s.", OMISSIONS_REASON);
    bool has_nodes = baseline->node_costs.nodes > 0 || baseline->scales_nodes;
    if (!has_nodes)
        findings_gap(findings, GAP_CANNOT_TELL, NULL,
                     "The input has no nodes. Add `kubectl get nodes -o yaml` to it.");
    if (baseline->pods.len == 0 && baseline->pods_held_at_end == 0)
        findings_gap(findings, GAP_CANNOT_TELL, NULL,
                     "The input has no pods. Add `kubectl get all,pdb -A -o yaml` to it.");

    struct adviser adviser = { request, baseline, findings };
    int status = 0;
    for (const struct check *const *check = checks; *check && has_nodes && status == 0; check++) {
        findings->check = (*check)->name;
        status = (*check)->run(&adviser);
    }
    vec_sort(findings->advice, most_valuable_first);
    run_destroy(baseline);
    return status;
}
