/* waits.c - how long pods waited, as percentiles and as a histogram */
#include "results/metrics/round_durations.h"
#include "run/metric_set.h"

static void add_histogram(struct metrics *metrics, const samples *sorted)
{
    vec_push(metrics->histogram, (struct wait_bucket){ MILLISECOND, 0 });
    EACH (wait, *sorted) {
        for (usec limit = vec_last(metrics->histogram).limit; *wait > limit;)
            vec_push(metrics->histogram, (struct wait_bucket){ limit = next_round_duration(limit), 0 });
        vec_last(metrics->histogram).count++;
    }
}

/* These waits include the time spent waiting for admission.  They also include the pods that were never
 * created because they or their gang were never admitted. */
static void add_waits_from_submission(struct metrics *metrics, const struct run *run, samples *pending)
{
    const struct demand *demand = &run->trace->demand;
    samples waits = { 0 };
    bool differs = false;
    EACH (pod, run->pods)
        differs |= pod->extras->held > 0;
    for (size_t gang = 0; gang < demand->gangs.len; gang++)
        for (int32_t i = 0; run->gangs[gang].unserved && i < demand->gangs.at[gang].size; i++)
            vec_push(waits, run->gangs[gang].unserved);
    EACH (refused, run->refused_pods)
        for (int32_t i = 0; i < refused->count; i++)
            vec_push(waits, refused->waited);
    if (differs || waits.len)
        EACH (pod, run->pods)
            vec_push(waits, pod->extras->held + run_wait_end(run, pod) - pod->created);
    metrics_add_spread(metrics, "wait", waits.len ? &waits : pending);
    vec_release(waits);
}

static void add_waits_of_placed(struct metrics *metrics, const struct run *run)
{
    samples waits = { 0 };
    EACH (pod, run->pods)
        if (pod->scheduled != NEVER)
            vec_push(waits, pod->scheduled - pod->created);
    metrics_add_spread(metrics, "pending_of_placed", &waits);
    vec_release(waits);
}

/* A list has a sample for each pod, so as few as possible exist at once. */
static void measure(struct metrics *metrics, const struct run *run)
{
    samples list = { 0 };
    size_t placed = 0;
    vec_reserve(list, run->pods.len);
    EACH (pod, run->pods) {
        vec_push(list, run_wait_end(run, pod) - pod->created);
        placed += pod->scheduled != NEVER;
    }
    metrics_add_spread(metrics, "pending", &list);
    add_histogram(metrics, &list);
    if (placed == run->pods.len)
        metrics_add_spread(metrics, "pending_of_placed", &list);
    else
        add_waits_of_placed(metrics, run);
    add_waits_from_submission(metrics, run, &list);
    list.len = 0;
    EACH (pod, run->pods)
        if (pod->started != NEVER && !pod->already_on_node)
            vec_push(list, pod->started - pod->scheduled);
    metrics_add_spread(metrics, "start_delay", &list);
    vec_release(list);
}

static const struct metric_info infos[] = {
    { "wait.", "wait from submission", "s", .direction = LESS_IS_BETTER },
    { "wait.mean", "mean wait", "s", LESS_IS_BETTER, METRIC_HEADLINE, "Waiting", 90 },
    { "wait.p50", "p50 wait", "s", LESS_IS_BETTER, 0, "Waiting", 100 },
    { "wait.p90", "p90 wait", "s", LESS_IS_BETTER, 0, "Waiting", 110 },
    { "wait.p99", "p99 wait", "s", LESS_IS_BETTER, METRIC_HEADLINE, "Waiting", 120 },
    { "pending.", "time Pending", "s", .direction = LESS_IS_BETTER },
    { "pending.mean", "mean Pending", "s", LESS_IS_BETTER, METRIC_HEADLINE, "Waiting", 130 },
    { "pending.p50", "p50 Pending", "s", LESS_IS_BETTER, 0, "Waiting", 140 },
    { "pending.p90", "p90 Pending", "s", LESS_IS_BETTER, 0, "Waiting", 150 },
    { "pending.p99", "p99 Pending", "s", LESS_IS_BETTER, METRIC_HEADLINE, "Waiting", 160 },
    { "pending_of_placed.", "time Pending of placed pods", "s", .direction = LESS_IS_BETTER },
    { "start_delay.", "time from binding to start", "s", .direction = LESS_IS_BETTER },
    { 0 },
};

const struct metric_set wait_metrics = { infos, measure };
