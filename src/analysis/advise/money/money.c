#include "analysis/advise/money/money.h"

/* Each check may replay about this many pods in all, and have this many replays however large the input. */
enum { MOST_PODS_REPLAYED = 1500000, FEWEST_REPLAYS = 60 };

static void run_within_effort(struct cost_plan *plan, void (*check)(struct cost_plan *plan))
{
    struct findings *findings = plan->adviser->findings;
    plan->last_replay =
        findings->replays + MAX(FEWEST_REPLAYS, MOST_PODS_REPLAYED / plan->adviser->baseline->pods.len);
    check(plan);
    if (plan->unsearched.count)
        findings_gap(findings, GAP_CANNOT_TELL, NULL,
                     "The cluster is large, so podsim did not finish its search of the %s that cost least. "
                     "Ask again after the other changes.",
                     counted((double)plan->unsearched.count, "pool").text);
    map_reset(&plan->unsearched);
}

static int run_checks(struct adviser *adviser)
{
    static const struct {
        const char *name;
        void (*run)(struct cost_plan *plan);
    } checks[] = {
        { "spare-nodes", check_spare_nodes },
        { "pinned-nodes", check_pinned_nodes },
        { "requests", check_oversized_requests },
        { "instance-types", check_cheaper_types },
    };
    bool runs_work = false;
    EACH (pod, adviser->baseline->pods)
        runs_work |= is_placed_work(adviser->baseline, pod);
    if (!runs_work) {
        findings_looked_at(
            adviser->findings,
            "nothing: no pod but a DaemonSet's gets a node, so podsim cannot tell which nodes are needed");
        return 0;
    }
    struct cost_plan plan;
    int status = cost_plan_open(&plan, adviser);
    for (size_t i = 0; i < ARRAY_LEN(checks) && status == 0; i++) {
        adviser->findings->check = checks[i].name;
        run_within_effort(&plan, checks[i].run);
    }
    cost_plan_release(&plan);
    return status;
}

const struct check money_check = { "money", run_checks };
