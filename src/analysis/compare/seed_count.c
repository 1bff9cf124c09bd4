#include "analysis/compare/seed_count.h"

/* The seeds are not doubled if one policy's runs would then have more pods than this in all. */
enum { MOST_PODS_OVER_SEEDS = 1000000 };

/* Some metrics are too noisy for any number of seeds that is worth waiting for.  From this many on, only the
 * mean wait and the user's rules call for more. */
enum { MOST_SEEDS_FOR_ANY_METRIC = 40 };

typedef VEC(struct metrics) metrics_by_seed; /* only their summaries are kept */

struct trials {
    const struct comparison_runs *comparison_runs;
    metrics_by_seed *of_policy;
    struct run_ends ends;
    size_t most_pods;
};

static int keep_trial(void *context, const struct batch_run *batch_run, const struct run *run,
                      const struct metrics *metrics)
{
    struct trials *trials = context;
    struct metrics kept = { 0 };
    EACH (metric, metrics->summary)
        metrics_add(&kept, metric->value, "%s", metric->name);
    vec_push(trials->of_policy[batch_run->owner], kept);
    run_ends_add(&trials->ends, run);
    trials->most_pods = MAX(trials->most_pods, run->pods.len);
    return 0;
}

/* A recording has one run, which is paired with every seed. */
static struct paired pair_up(const struct trials *trials, size_t policy, const char *metric)
{
    const metrics_by_seed *baseline = &trials->of_policy[0];
    const metrics_by_seed *other = &trials->of_policy[policy];
    struct paired paired = { 0 };
    for (size_t seed = 0; seed < MAX(baseline->len, other->len); seed++) {
        const struct metric *a = metrics_find(&baseline->at[MIN(seed, baseline->len - 1)], metric);
        const struct metric *b = metrics_find(&other->at[MIN(seed, other->len - 1)], metric);
        if (a && b)
            paired_add(&paired, a->value, b->value);
    }
    return paired;
}

struct test {
    struct metric_info info;
    struct paired paired;
};

static bool verdicts_are_settled(const struct trials *trials, double least_change)
{
    VEC(struct test) tests = { 0 };
    for (size_t policy = 1; policy < trials->comparison_runs->policies.len; policy++) {
        EACH (metric, trials->of_policy[0].at[0].summary) {
            struct test test = { metric_info_of(metric->name), pair_up(trials, policy, metric->name) };
            if (test.info.topic && paired_differs(&test.paired))
                vec_push(tests, test);
        }
    }
    bool settled = true;
    EACH (test, tests) {
        struct criterion criterion =
            criterion_of_family(test->paired.pairs, tests.len, ERROR_RATE_OF_METRICS, least_change);
        if (test->paired.pairs < MOST_SEEDS_FOR_ANY_METRIC || same(test->info.metric, "wait.mean"))
            settled &= paired_trend(&test->paired, criterion, &test->info) != TREND_TOO_NOISY;
    }
    vec_release(tests);
    return settled;
}

static bool rule_is_settled(const struct trials *trials, const struct rule *rule)
{
    for (size_t policy = 1; policy < trials->comparison_runs->policies.len; policy++) {
        struct paired paired = pair_up(trials, policy, rule_with_admission(rule).metric);
        if (gate_answer_on(rule, &paired) == ANSWER_CANNOT_TELL)
            return false;
    }
    return true;
}

int choose_seeds(struct comparison_runs *comparison_runs, double least_change, const struct rule *rules,
                 size_t rule_count, struct error *err)
{
    size_t policies = comparison_runs->policies.len;
    struct trials trials = { comparison_runs, NEW(metrics_by_seed, policies), { 0, NEVER }, 0 };
    int64_t seeds = 0;
    int status = 0;
    for (bool settled = false; !settled && seeds < MOST_ADDED_SEEDS &&
                               2 * (size_t)seeds * trials.most_pods <= MOST_PODS_OVER_SEEDS;) {
        int64_t first = seeds + 1;
        seeds = MAX(FEWEST_SEEDS, 2 * seeds);
        struct run_batch batch =
            comparison_batch(comparison_runs, first, seeds, comparison_runs->replay.until);
        status = run_batch_execute(&batch, keep_trial, &trials, err);
        vec_release(batch);
        if (status)
            break;
        settled = verdicts_are_settled(&trials, least_change);
        for (size_t i = 0; i < rule_count; i++)
            settled &= rule_is_settled(&trials, &rules[i]);
    }
    comparison_runs->seeds = seeds;
    if (comparison_needs_horizon(comparison_runs))
        comparison_runs->replay.until = run_ends_horizon(&trials.ends);
    for (size_t policy = 0; policy < policies; policy++) {
        EACH (metrics, trials.of_policy[policy])
            metrics_release(metrics);
        vec_release(trials.of_policy[policy]);
    }
    free(trials.of_policy);
    return status;
}
