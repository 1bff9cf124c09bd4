#include "analysis/advise/scheduler/experiment.h"

#include "analysis/common/run_batch.h"
#include "base/bits.h"
#include "base/hash.h"
#include "results/metrics/metric_info.h"

enum { SEARCH_SEEDS = 4, FRESH_SEEDS = 10 };

/* A small trace is noisy and quick, so it gets up to this many times the seeds. */
enum { MOST_REPEATS = 3, ATTEMPTS_FOR_ONE_REPEAT = 12000 };

/* A quarter more than the baseline needs, so that finishing the last job a little later leaves no work
 * undone. A snapshot has no length of its own. */
static usec common_end(const struct run *baseline)
{
    usec until = round_down(baseline->end + baseline->end / 4, SECOND) + SECOND;
    return MIN(MAX(until, baseline->trace->starts_at_snapshot ? HOUR : 0), LONGEST);
}

static uint64_t seed_of(const struct experiment *experiment, const struct series *series, size_t index)
{
    return series->has_fresh_seeds ? index + 1
                                   : hash_mix(experiment->adviser->request->seed, index) | BIT(32);
}

static void add_to_part(const struct experiment *experiment, struct replay_result *result,
                        const struct goal_amount *amount)
{
    size_t part = 0;
    while (part < PARTS - 1 && trace_place_compare(&amount->place, &experiment->part_ends[part]) > 0)
        part++;
    result->parts[part] += amount->amount;
}

static struct metrics copy_totals(const struct metrics *metrics)
{
    struct metrics copy = { 0 };
    EACH (metric, metrics->summary)
        metrics_add(&copy, metric->value, "%s", metric->name);
    EACH (total, metrics->causes)
        vec_push(copy.causes, *total);
    EACH (group, metrics->groups) {
        vec_push(copy.groups, *group);
        vec_last(copy.groups).name = mem_string(group->name);
    }
    return copy;
}

struct replaying {
    const struct experiment *experiment;
    struct series *const *series;
    goal_amounts *by_seed; /* if not NULL, the amounts go here, because the parts are not known yet */
};

static int keep_result(void *context, const struct batch_run *batch_run, const struct run *run,
                       const struct metrics *metrics)
{
    const struct replaying *replaying = context;
    struct series *series = replaying->series[batch_run->owner];
    struct replay_result result = { .metrics = copy_totals(metrics) };
    goal_amounts list = { 0 };
    replaying->experiment->goal->add_amounts(
        run, replaying->by_seed ? &replaying->by_seed[series->results.len] : &list);
    EACH (amount, list)
        add_to_part(replaying->experiment, &result, amount);
    vec_release(list);
    vec_push(series->results, result);
    return 0;
}

static int replay(struct replaying replaying, size_t count, size_t seeds)
{
    const struct experiment *experiment = replaying.experiment;
    const struct advice_request *request = experiment->adviser->request;
    struct run_batch batch = { .threads = request->threads, .progress = request->progress };
    for (size_t owner = 0; owner < count; owner++) {
        const struct series *series = replaying.series[owner];
        for (size_t index = series->results.len; index < seeds; index++) {
            struct replay_options options = { .seed = seed_of(experiment, series, index),
                                              .until = experiment->until,
                                              .may_lack_pods = true };
            vec_push(batch, (struct batch_run){ "the search of the scheduler's settings", series->policy,
                                                series->trace, options, owner });
        }
    }
    experiment->adviser->findings->replays += batch.len;
    int status = run_batch_execute(&batch, keep_result, &replaying, request->err);
    vec_release(batch);
    return status;
}

int experiment_replay(struct experiment *experiment, struct series *const *series, size_t count, size_t seeds)
{
    return replay((struct replaying){ experiment, series, NULL }, count, seeds);
}

static int by_place(const void *left, const void *right)
{
    const struct goal_amount *a = left;
    const struct goal_amount *b = right;
    int order = trace_place_compare(&a->place, &b->place);
    return order ? order : COMPARE(a->amount, b->amount);
}

static void choose_parts(struct experiment *experiment, const goal_amounts *by_seed)
{
    goal_amounts all = { 0 };
    double total = 0;
    for (size_t seed = 0; seed < experiment->search_seeds; seed++) {
        EACH (amount, by_seed[seed]) {
            vec_push(all, *amount);
            total += amount->amount;
        }
    }
    vec_sort(all, by_place);
    double sum = 0;
    size_t part = 0;
    EACH (amount, all) {
        sum += amount->amount;
        while (part < PARTS - 1 && sum >= total * (double)(part + 1) / PARTS)
            experiment->part_ends[part++] = amount->place;
    }
    vec_release(all);
}

int experiment_begin(struct experiment *experiment, struct adviser *adviser, const struct goal *goal)
{
    const struct advice_request *request = adviser->request;
    *experiment = (struct experiment){
        .adviser = adviser,
        .goal = goal,
        .metric = goal_metric(goal, adviser->baseline),
        .until = common_end(adviser->baseline),
        .baseline = { .policy = request->policy, .trace = request->trace },
        .fresh_baseline = { .policy = request->policy, .trace = request->trace, .has_fresh_seeds = true },
    };
    size_t attempts = 1;
    EACH (pod, adviser->baseline->pods) {
        attempts += 1 + pod->attempts;
        experiment->scheduled_pods += !pod->already_on_node;
    }
    size_t repeats = MAX(1, MIN(MOST_REPEATS, ATTEMPTS_FOR_ONE_REPEAT / attempts));
    size_t seeds = experiment->search_seeds = repeats * SEARCH_SEEDS;
    experiment->fresh_seeds = repeats * FRESH_SEEDS;

    goal_amounts *by_seed = NEW(goal_amounts, seeds);
    int status = replay(
        (struct replaying){ experiment, &(struct series *){ &experiment->baseline }, by_seed }, 1, seeds);
    choose_parts(experiment, by_seed);
    for (size_t seed = 0; seed < seeds; seed++) {
        EACH (amount, by_seed[seed])
            add_to_part(experiment, &experiment->baseline.results.at[seed], amount);
        vec_release(by_seed[seed]);
    }
    free(by_seed);
    return status;
}

void experiment_release(struct experiment *experiment)
{
    series_release(&experiment->baseline);
    series_release(&experiment->fresh_baseline);
}

double result_sum(const struct replay_result *result, size_t first, size_t end)
{
    double sum = 0;
    for (size_t part = first; part < end; part++)
        sum += result->parts[part];
    return sum;
}

double series_sum(const struct series *series, size_t first, size_t end)
{
    double sum = 0;
    EACH (result, series->results)
        sum += result_sum(result, first, end);
    return sum / (double)series->results.len;
}

double series_metric(const struct series *series, const char *metric)
{
    double sum = 0;
    EACH (result, series->results) {
        const struct metric *found = metrics_find(&result->metrics, metric);
        sum += found ? found->value : 0;
    }
    return sum / (double)series->results.len;
}

double series_share_of_causes(const struct series *series, uint64_t causes)
{
    double matching = 0;
    EACH (result, series->results)
        EACH (total, result->metrics.causes)
            matching += causes & BIT(total->reason.cause) ? total->seconds : 0;
    double all = series_sum(series, 0, PARTS) * (double)series->results.len;
    return all > 0 ? fmin(1, matching / all) : 0;
}

const char *experiment_main_cause(const struct experiment *experiment)
{
    enum cause main = 0;
    for (enum cause cause = 0; cause < CAUSES; cause++)
        if (series_share_of_causes(&experiment->baseline, BIT(cause)) >
                series_share_of_causes(&experiment->baseline, BIT(main)) &&
            !cause_is_unavoidable(cause))
            main = cause;
    if (main == CAUSE_FRAGMENTATION)
        return "Pods wait mostly because the free room is scattered over the nodes.";
    if (main == CAUSE_SHORTAGE)
        return "Pods wait mostly because the nodes have too little free room.";
    return findings_text(experiment->adviser->findings, "The main cause of the waits is \"%s\".",
                         cause_name(main));
}

bool series_does_less_work(const struct series *series, const struct series *baseline)
{
    struct compared_metrics compared = compared_metrics();
    EACH (info, compared)
        if (info->traits & METRIC_OF_WORK_DONE &&
            (series_metric(series, info->metric) - series_metric(baseline, info->metric)) * info->direction <
                0)
            return true;
    return false;
}

void series_release(struct series *series)
{
    EACH (result, series->results)
        metrics_release(&result->metrics);
    vec_release(series->results);
}
