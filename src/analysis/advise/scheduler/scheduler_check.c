/* scheduler_check.c - the settings of the scheduler, its queues and a descheduler that serve --goal better */
#include "analysis/advise/scheduler/confirmation.h"
#include "analysis/advise/scheduler/more_nodes.h"
#include "analysis/advise/scheduler/search.h"
#include "results/metrics/metric_info.h"

#define SUBJECT "scheduler"

enum { FEWEST_PODS = 20, LEAST_EVICTIONS_SAVED = 3 };

/* Means over the pods that are scheduled, in seconds: the least gain that is worth a change of a setting, and
 * the least wait that is worth more nodes. */
#define LEAST_WAIT_SAVED 0.25
#define LONG_WAIT 10.0

/* A few pods may wait for minutes among so many others that the mean hardly shows it. */
#define VERY_LONG_WAIT 60.0
#define ENOUGH_SECONDS_SAVED 600.0

static double least_sum(const struct experiment *experiment)
{
    if (experiment->goal->kind != GOAL_WAITS)
        return experiment->goal->kind == GOAL_EVICTIONS ? LEAST_EVICTIONS_SAVED : 0;
    double least = LEAST_WAIT_SAVED * (double)experiment->scheduled_pods;
    bool some_wait_long = series_metric(&experiment->baseline, "pending_of_placed.max") >= VERY_LONG_WAIT;
    return some_wait_long ? fmin(least, ENOUGH_SECONDS_SAVED) : least;
}

/* The pods that a policy or a patch moves within a snapshot show nothing of the cluster's arrivals. */
static bool is_new_work(const struct run *run, const struct run_pod *pod)
{
    bool is_moved =
        pod->replaces != NONE || pod->only_node != NONE ||
        (pod->workload != NONE && pod->created >= 0 && !run->trace->demand.workloads.at[pod->workload].batch);
    return !pod->already_on_node && !(run->trace->starts_at_snapshot && is_moved);
}

/* Why replays of this input cannot judge a setting by the goal, or NULL. */
static const char *why_unfit(const struct run *baseline, const struct goal *goal)
{
    size_t scheduled = 0;
    EACH (pod, baseline->pods)
        scheduled += is_new_work(baseline, pod);
    if (goal->kind != GOAL_WAITS && baseline->node_costs.recorded_actions > 0)
        return "the nodes follow a recorded autoscaler, whatever the scheduler does; add autoscale or "
               "karpenter to "
               "the policy";
    if (goal->kind == GOAL_COST && !baseline->scales_nodes)
        return "nodes cost the same wherever the pods are, unless an autoscaler removes them; add autoscale "
               "or "
               "karpenter to the policy";
    if (goal->kind == GOAL_WAITS && scheduled < FEWEST_PODS)
        return baseline->trace->starts_at_snapshot
                   ? "a snapshot shows too few pods being scheduled to judge a setting; add an audit log"
                   : "too few pods are scheduled to judge a setting; give a longer trace";
    return NULL;
}

static void add_sentence(struct text *out, const char *sentence)
{
    if (sentence && !strstr(text_string(out), sentence))
        text_format(out, "%s%s", out->len ? " " : "", sentence);
}

static const char *describe_edits(struct findings *findings, const struct candidate *candidate)
{
    struct text text = { 0 };
    EACH (edit, candidate->edits)
        text_format(&text, "%s %s.", text.len ? " It also" : "The change", edit->what);
    return findings_keep(findings, &text);
}

static void add_item(const struct experiment *experiment, const struct candidate *best,
                     const struct series *fresh)
{
    struct findings *findings = experiment->adviser->findings;
    struct advice advice = confirmed_advice(experiment, fresh, experiment->fresh_seeds);
    const char *bundled = policy_documents_edited_bundled(best->documents);
    struct text text = { 0 };
    struct text drawback = { 0 };
    struct text how = { 0 };
    if (experiment->goal->kind == GOAL_WAITS)
        add_sentence(&text, experiment_main_cause(experiment));
    add_sentence(&text, describe_edits(findings, best));
    text_format(
        &text,
        " With %zu fresh seeds, that lowers the %s by %.0f%%, and by %.0f%% in the part of the %s that "
        "the search did not see.",
        experiment->fresh_seeds, experiment->goal->name, 100 * confirmed_gain(experiment, fresh, 0),
        100 * confirmed_gain(experiment, fresh, SEEN_PARTS),
        fresh->trace->starts_at_snapshot ? "run" : "trace");
    add_sentence(&drawback, advice.drawback);
    EACH (edit, best->edits) {
        add_sentence(&drawback, edit->caveat);
        add_sentence(&how, edit->how);
    }
    if (bundled)
        text_format(&how,
                    " The file is built on the bundled policy %s. If you have a configuration of your own, "
                    "give it with -p, so that the file keeps your other settings.",
                    bundled);
    advice.subject = SUBJECT;
    advice.title = best->edits.at[0].title;
    advice.text = findings_keep(findings, &text);
    advice.drawback = findings_keep(findings, &drawback);
    advice.how = findings_keep(findings, &how);
    advice.remedy = best->remedy;
    advice.proof =
        (struct proof){ .command = "compare",
                        .flags = findings_text(findings, "--seeds %zu --until %llds", experiment->fresh_seeds,
                                               (long long)(experiment->until / SECOND)) };
    findings_advise(findings, advice);
}

static void say_what_was_searched(const struct experiment *experiment, const struct search *search)
{
    struct findings *findings = experiment->adviser->findings;
    const char *goal = experiment->goal->name;
    if (search->has_no_document)
        findings_gap(findings, GAP_CANNOT_TELL, SUBJECT,
                     "podsim cannot edit this policy's scheduler. It edits Volcano's configuration, and a "
                     "KubeSchedulerConfiguration of v1 or v1beta3 that -p or a Policy's `use` names.");
    else if (search->tried == 0 && search->refusal)
        findings_gap(findings, GAP_CANNOT_TELL, SUBJECT, "No edited copy of the policy could be loaded: %s.",
                     search->refusal);
    if (search->passed_over)
        findings_looked_at(findings, "%zu changes to the policy, for %s; %zu more were not tried",
                           search->tried, goal, search->passed_over);
    else if (search->tried)
        findings_looked_at(findings, "%s to the policy, for %s",
                           counted((double)search->tried, "change").text, goal);
    else
        findings_looked_at(findings,
                           "the causes of the %s; no setting that podsim searches could change them", goal);
}

/* Set *gain to the share of the goal's sum that the advised change saves, or to 0. */
static int advise_settings(struct experiment *experiment, double *gain)
{
    struct findings *findings = experiment->adviser->findings;
    struct search search;
    enum confirmation confirmation = NO_GAIN;
    int status = search_policies(experiment, &search);
    struct series fresh = { .policy = search.best.policy, .trace = experiment->baseline.trace };
    if (status == 0 && search.best.edits.len)
        status = confirm(experiment, &fresh, least_sum(experiment), &confirmation);
    if (status == 0)
        say_what_was_searched(experiment, &search);
    *gain = confirmation == CONFIRMED ? confirmed_gain(experiment, &fresh, 0) : 0;
    if (confirmation == CONFIRMED)
        add_item(experiment, &search.best, &fresh);
    else if (confirmation == MAY_BE_CHANCE)
        findings_gap(
            findings, GAP_CANNOT_TELL, SUBJECT,
            "One change lowers the %s of this input by %.0f%%, but that may be chance: the part that the "
            "search did not see does not bear it out. %s Give a longer trace.",
            experiment->goal->name, 100 * confirmed_gain(experiment, &fresh, 0),
            describe_edits(findings, &search.best));
    series_release(&fresh);
    candidate_release(&search.best);
    return status;
}

static bool nodes_are_autoscaled(const struct run *run)
{
    return run->scales_nodes || run->node_costs.recorded_actions > 0;
}

static const char *next_step(const struct experiment *experiment)
{
    if (series_share_of_causes(&experiment->baseline, BIT(CAUSE_QUOTA) | BIT(CAUSE_QUEUE_HEAD)) >= 0.5)
        return "`podsim sweep` can vary the queues' quotas. ClusterQueues are searched only if -p names "
               "their file.";
    if (nodes_are_autoscaled(experiment->adviser->baseline))
        return "`podsim explain` shows whether a pod waits for a new node, or for a pool that is at its "
               "maximum.";
    return "`podsim replay` and `podsim explain` show which pods wait.";
}

/* For long waits that no setting halves. */
static int advise_on_long_waits(struct experiment *experiment, bool has_advice)
{
    bool advised = false;
    if (!nodes_are_autoscaled(experiment->adviser->baseline) &&
        advise_more_nodes(experiment, LONG_WAIT * (double)experiment->scheduled_pods, &advised))
        return -1;
    if (!advised && !has_advice)
        findings_gap(experiment->adviser->findings, GAP_NO_REMEDY, SUBJECT,
                     "Pods wait %s on average, and no change that podsim tried is shown to help. %s %s",
                     seconds_text(series_metric(&experiment->baseline, "wait.mean")).text,
                     experiment_main_cause(experiment), next_step(experiment));
    return 0;
}

static int run_experiment(struct experiment *experiment)
{
    double sum = series_sum(&experiment->baseline, 0, PARTS);
    double gain = 0;
    if (sum <= least_sum(experiment)) {
        findings_looked_at(experiment->adviser->findings, "the %s, which leave too little to gain",
                           experiment->goal->name);
        return 0;
    }
    if (advise_settings(experiment, &gain))
        return -1;
    bool waits_stay_long = experiment->goal->kind == GOAL_WAITS && gain < 0.5 &&
                           sum * (1 - gain) >= LONG_WAIT * (double)experiment->scheduled_pods;
    return waits_stay_long ? advise_on_long_waits(experiment, gain > 0) : 0;
}

static int run(struct adviser *adviser)
{
    const struct goal *goal = goal_named(adviser->request->goal, adviser->request->err);
    if (!goal)
        return -1;
    const char *unfit = why_unfit(adviser->baseline, goal);
    if (unfit) {
        findings_looked_at(adviser->findings, "nothing, as %s", unfit);
        if (adviser->request->goal)
            findings_gap(adviser->findings, GAP_CANNOT_TELL, SUBJECT,
                         "podsim cannot search for --goal %s: %s.", goal->name, unfit);
        return 0;
    }
    struct experiment experiment;
    int status = experiment_begin(&experiment, adviser, goal) ? -1 : run_experiment(&experiment);
    experiment_release(&experiment);
    return status;
}

const struct check scheduler_check = { "scheduler", run };
