#include "results/metrics/metrics.h"

#include "base/parallel.h"
#include "base/samples.h"
#include "base/text.h"
#include "results/metrics/cost.h"
#include "results/metrics/disruption.h"
#include "results/metrics/gpus.h"
#include "results/metrics/jobs.h"
#include "results/metrics/packing.h"
#include "results/metrics/service.h"
#include "run/node_history.h"

enum { MOST_INTERVALS = 20000 };

void metrics_add(struct metrics *metrics, double value, const char *format, ...)
{
    struct text name = { 0 };
    va_list args;
    va_start(args, format);
    text_vformat(&name, format, args);
    va_end(args);
    vec_push(metrics->summary, (struct metric){ name.at, value });
}

void metrics_add_spread(struct metrics *metrics, const char *name, samples *list)
{
    static const unsigned percents[] = { 50, 90, 95, 99 };
    if (list->len == 0)
        return;
    samples_sort(list);
    metrics_add(metrics, samples_mean(list), "%s.mean", name);
    for (size_t i = 0; i < ARRAY_LEN(percents); i++)
        metrics_add(metrics, seconds(samples_percentile(list, percents[i])), "%s.p%u", name, percents[i]);
    metrics_add(metrics, seconds(vec_last(*list)), "%s.max", name);
}

/* 1, 2, 5, 10, 20 and so on. */
static usec next_round(usec value)
{
    usec leading = value;
    while (leading >= 10)
        leading /= 10;
    return leading == 2 ? value / 2 * 5 : value * 2;
}

static void add_histogram(struct metrics *metrics, const samples *sorted)
{
    vec_push(metrics->histogram, (struct wait_bucket){ MILLISECOND, 0 });
    EACH (wait, *sorted) {
        for (usec limit = vec_last(metrics->histogram).limit; *wait > limit;)
            vec_push(metrics->histogram, (struct wait_bucket){ limit = next_round(limit), 0 });
        vec_last(metrics->histogram).count++;
    }
}

/* Admission hides nothing: its time counts, and so do the pods that it never let exist. */
static void add_waits_from_submission(struct metrics *metrics, const struct run *run, samples *pending)
{
    const struct demand *demand = &run->trace->demand;
    samples waits = { 0 };
    bool differs = false;
    EACH (pod, run->pods)
        differs |= pod->held > 0;
    for (size_t gang = 0; gang < demand->gangs.len; gang++)
        for (int32_t i = 0; run->gangs[gang].unserved && i < demand->gangs.at[gang].size; i++)
            vec_push(waits, run->gangs[gang].unserved);
    if (differs || waits.len)
        EACH (pod, run->pods)
            vec_push(waits, pod->held + run_wait_end(run, pod) - pod->created);
    metrics_add_spread(metrics, "wait", waits.len ? &waits : pending);
    vec_release(waits);
}

static void add_waits(struct metrics *metrics, const struct run *run)
{
    samples all = { 0 };
    samples placed = { 0 };
    samples starting = { 0 };
    EACH (pod, run->pods) {
        vec_push(all, run_wait_end(run, pod) - pod->created);
        if (pod->scheduled != NEVER)
            vec_push(placed, vec_last(all));
        if (pod->started != NEVER && !pod->in_place)
            vec_push(starting, pod->started - pod->scheduled);
    }
    metrics_add_spread(metrics, "pending", &all);
    metrics_add_spread(metrics, "pending_of_placed", placed.len == all.len ? &all : &placed);
    add_waits_from_submission(metrics, run, &all);
    metrics_add_spread(metrics, "start_delay", &starting);
    add_histogram(metrics, &all);
    vec_release(all);
    vec_release(placed);
    vec_release(starting);
}

static void add_counts(struct metrics *metrics, const struct run *run)
{
    int64_t outcomes[OUTCOMES] = { 0 };
    int64_t removals[REMOVALS] = { 0 };
    int64_t placed = 0;
    int64_t in_place = 0;
    int64_t evictions = 0;
    usec first_creation = NEVER;
    usec last_binding = 0;
    usec last_success = 0;
    EACH (pod, run->pods) {
        outcomes[pod->outcome]++;
        removals[pod->removal] += !pod->eviction_cause;
        evictions += removal_is_eviction(pod->removal);
        placed += pod->scheduled != NEVER;
        in_place += pod->in_place;
        first_creation = MIN(first_creation, MAX(0, pod->created));
        last_binding = pod->scheduled == NEVER ? last_binding : MAX(last_binding, pod->scheduled);
        last_success = pod->outcome == OUTCOME_SUCCEEDED ? MAX(last_success, pod->ended) : last_success;
    }
    metrics_add(metrics, (double)MAX(trace_node_count(run->trace), run->node_costs.nodes), "nodes");
    metrics_add(metrics, (double)run->pods.len, "pods");
    metrics_add(metrics, (double)placed, "pods.placed");
    metrics_add(metrics, (double)in_place, "pods.found_in_place");
    metrics_add(metrics, (double)run->pods.len - (double)placed, "pods.never_placed");
    for (enum outcome outcome = 0; outcome < OUTCOMES; outcome++)
        metrics_add(metrics, (double)outcomes[outcome], "outcome.%s", outcome_name(outcome));
    metrics_add(metrics, (double)evictions, "evictions");
    for (enum removal removal = REMOVAL_PREEMPTION; removal < REMOVALS; removal++)
        metrics_add(metrics, (double)removals[removal], "evictions.%s", removal_name(removal));
    metrics_add(metrics, seconds(run->end), "time.end");
    metrics_add(metrics, seconds(first_creation), "time.first_creation");
    if (placed)
        metrics_add(metrics, seconds(last_binding), "time.last_binding");
    if (placed)
        metrics_add(metrics, seconds(MAX(last_success, last_binding) - first_creation), "makespan");
    metrics_add(metrics, (double)run->zero_score_cycles, "scheduler.zero_score_cycles");
    metrics_add(metrics, (double)run->conflicts, "scheduler.conflicts");
}

/* Each is a sum of amounts times the time from some instant to the end of the run. */
static void integrate(double *sums, amounts list, usec from, const struct run *run, double sign)
{
    EACH (amount, list)
        sums[amount->resource] += sign * (double)amount->value * seconds(run->end - MIN(from, run->end));
}

static int by_name(const void *a, const void *b)
{
    return strcmp(((const struct metric *)a)->name, ((const struct metric *)b)->name);
}

void metrics_sort_from(struct metrics *metrics, size_t first)
{
    if (metrics->summary.len > first)
        qsort(metrics->summary.at + first, metrics->summary.len - first, sizeof(struct metric), by_name);
}

static void add_utilisation(struct metrics *metrics, const struct run *run)
{
    const struct catalog *catalog = &run->trace->catalog;
    double *offered = NEW(double, catalog->resources.len);
    double *requested = NEW(double, catalog->resources.len);
    amounts *nodes = NEW(amounts, catalog_count(catalog, KIND_NODE));
    for (struct node_history at = { .run = run }; node_history_next(&at, NEVER);) {
        const struct object *node = at.node;
        integrate(offered, nodes[node->id], at.time, run, -1);
        nodes[node->id] = at.present ? node->node->allocatable : (amounts){ 0 };
        integrate(offered, nodes[node->id], at.time, run, 1);
    }
    EACH (pod, run->pods) {
        if (pod->shape && pod->scheduled != NEVER) {
            integrate(requested, pod->shape->spec->requests->needs, pod->scheduled, run, 1);
            integrate(requested, pod->shape->spec->requests->needs, pod->ended, run, -1);
        }
    }
    size_t first = metrics->summary.len;
    for (uint32_t resource = 0; resource < catalog->resources.len; resource++)
        if (offered[resource] > 0 && (requested[resource] > 0 || resource <= RESOURCE_MEMORY))
            metrics_add(metrics, 100 * requested[resource] / offered[resource], "utilisation.%s",
                        catalog_resource_name(catalog, resource));
    metrics_sort_from(metrics, first);
    free(offered);
    free(requested);
    free(nodes);
}

static void add_throughput(struct metrics *metrics, const struct run *run)
{
    usec step = SECOND;
    while (run->end / step > MOST_INTERVALS)
        step = next_round(step);
    size_t count = (size_t)((run->end + step - 1) / step) + 1;
    struct interval *intervals = NEW(struct interval, count + 1); /* the last collects what never happened */
#define AT(time) intervals[(time) == NEVER ? count : (size_t)((MAX(0, time) + step - 1) / step)]
    EACH (pod, run->pods) {
        AT(pod->created).created++;
        AT(pod->created).pending++;
        AT(MIN(pod->scheduled, pod->ended)).pending--;
        AT(pod->scheduled).scheduled++;
        AT(pod->started).started++;
        AT(pod->started).running++;
        AT(MAX(pod->started, pod->ended)).running--;
    }
#undef AT
    int64_t peak = 0;
    for (size_t i = 0; i < count; i++) {
        intervals[i].time = MIN((usec)i * step, run->end);
        intervals[i].pending += i ? intervals[i - 1].pending : 0;
        intervals[i].running += i ? intervals[i - 1].running : 0;
        peak = MAX(peak, intervals[i].pending);
    }
    metrics->throughput.at = intervals;
    metrics->throughput.len = metrics->throughput.cap = count;
    metrics_add(metrics, (double)peak, "queue.peak");
}

static void add_to_cause(struct metrics *metrics, struct reason reason, usec duration)
{
    if (duration == 0)
        return;
    EACH (total, metrics->causes) {
        if (total->reason.cause == reason.cause && total->reason.detail == reason.detail) {
            total->seconds += seconds(duration);
            total->pods++;
            return;
        }
    }
    vec_push(metrics->causes, (struct cause_total){ reason, seconds(duration), 1 });
}

static int longest_first(const void *left, const void *right)
{
    const struct cause_total *a = left;
    const struct cause_total *b = right;
    return a->seconds != b->seconds ? COMPARE(b->seconds, a->seconds)
                                    : COMPARE(a->reason.cause, b->reason.cause);
}

static void add_causes(struct metrics *metrics, const struct run *run)
{
    EACH (pod, run->pods)
        for (enum cause cause = 0; cause < QUEUE_CAUSES; cause++)
            add_to_cause(metrics, because(cause), pod->waits[cause]);
    EACH (block, run->blocks)
        add_to_cause(metrics, block->reason, block->duration);
    vec_sort(metrics->causes, longest_first);
}

/* Each is given metrics of its own, so they can run side by side.  No two fill the same list but the summary.
 */
static void (*const parts[])(struct metrics *metrics, const struct run *run) = {
    add_counts,          add_waits,        add_throughput,      metrics_add_jobs,       add_utilisation,
    metrics_add_packing, metrics_add_gpus, metrics_add_service, metrics_add_disruption, add_cost_metrics,
    add_causes,
};

struct measuring {
    const struct run *run;
    struct metrics whole, of_part[ARRAY_LEN(parts)];
};

static void measure_part(void *context, size_t index)
{
    struct measuring *measuring = context;
    parts[index](&measuring->of_part[index], measuring->run);
}

static bool join_part(void *context, size_t index)
{
    struct measuring *measuring = context;
    struct metrics *whole = &measuring->whole;
    struct metrics *part = &measuring->of_part[index];
    EACH (metric, part->summary)
        vec_push(whole->summary, *metric);
    vec_release(part->summary);
#define TAKE(list) (whole->list = part->list.at ? part->list : whole->list)
    TAKE(groups);
    TAKE(jobs);
    TAKE(gpu_curve);
    TAKE(throughput);
    TAKE(histogram);
    TAKE(causes);
#undef TAKE
    return true;
}

struct metrics metrics_on_threads(const struct run *run, size_t threads)
{
    struct measuring measuring = { .run = run };
    parallel_run(&(struct parallel_work){ ARRAY_LEN(parts), &measuring, measure_part, join_part }, threads);
    return measuring.whole;
}

struct metrics metrics_of(const struct run *run)
{
    return metrics_on_threads(run, 1);
}

const struct metric *metrics_find(const struct metrics *metrics, const char *name)
{
    EACH (metric, metrics->summary)
        if (same(metric->name, name))
            return metric;
    return NULL;
}

void metrics_release(struct metrics *metrics)
{
    EACH (metric, metrics->summary)
        free(metric->name);
    EACH (group, metrics->groups)
        free(group->name);
    vec_release(metrics->groups);
    vec_release(metrics->jobs);
    vec_release(metrics->gpu_curve);
    vec_release(metrics->summary);
    vec_release(metrics->throughput);
    vec_release(metrics->histogram);
    vec_release(metrics->causes);
}
