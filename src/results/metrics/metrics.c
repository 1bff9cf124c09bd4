#include "results/metrics/metrics.h"

#include "base/parallel.h"
#include "base/text.h"
#include "results/metrics/metric_sets.h"

/* Each set fills its own `struct metrics`, so sets can be measured in parallel.  Apart from `summary`, no two
 * sets fill the same list. */
struct measuring {
    const struct run *run;
    VEC(const struct metric_set *) sets;
    struct metrics whole, *of_set;
};

static void measure_set(void *context, size_t index)
{
    struct measuring *measuring = context;
    measuring->sets.at[index]->measure(&measuring->of_set[index], measuring->run);
}

static bool join_set(void *context, size_t index)
{
    struct measuring *measuring = context;
    struct metrics *whole = &measuring->whole;
    struct metrics *measured = &measuring->of_set[index];
    EACH (metric, measured->summary)
        vec_push(whole->summary, *metric);
    vec_release(measured->summary);
#define TAKE(list) (whole->list = measured->list.at ? measured->list : whole->list)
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
    struct listed_metrics listed;
    for (size_t index = 0; metric_set_at(index, &listed); index++)
        if (!listed.component || run_find_state(run, listed.component))
            vec_push(measuring.sets, listed.set);
    measuring.of_set = NEW(struct metrics, measuring.sets.len);
    parallel_run(&(struct parallel_work){ measuring.sets.len, &measuring, measure_set, join_set }, threads);
    free(measuring.of_set);
    vec_release(measuring.sets);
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
