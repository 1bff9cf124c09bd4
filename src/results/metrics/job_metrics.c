/* job_metrics.c - waits, slowdown, starvation and wasted work, for each job and in total */
#include "run/metric_set.h"

/* The usual bound of "bounded slowdown", which keeps very short jobs from dominating the mean. */
#define SHORTEST_COUNTED (10 * SECOND)

enum { STARVED_SLOWDOWN = 10 };

/* Totals over the pods of one workload. */
struct job_totals {
    samples starts;
    usec longest, total; /* the time that its pods spent on useful work */
    double idle, lost;   /* CPU seconds */
    size_t pods, already_on_node;
};

static double cpus_of(const struct run_pod *pod)
{
    return pod->shape ? (double)amount_of(pod->shape->spec->requests->needs, RESOURCE_CPU) / 1000 : 0;
}

static int32_t minimum_of(const struct run *run, const struct workload *workload)
{
    return workload->gang == NONE ? 1 : MAX(1, run->gangs[workload->gang].minimum);
}

static void count_pod(struct job_totals *totals, const struct run *run, const struct run_pod *pod)
{
    const struct workload *workload = &run->trace->demand.workloads.at[pod->workload];
    usec useful = MAX(0, MIN(MIN(pod->stopping, pod->ended), run->end) - pod->started - pod->extras->idle -
                             pod->extras->lost);
    totals->longest = MAX(totals->longest, useful);
    totals->total += useful;
    if (totals->starts.len == 0 || minimum_of(run, workload) > 1)
        vec_push(totals->starts, pod->started);
    totals->starts.at[0] =
        minimum_of(run, workload) > 1 ? totals->starts.at[0] : MIN(totals->starts.at[0], pod->started);
}

static struct job_totals *sum_pods(const struct run *run)
{
    struct job_totals *by_workload = NEW(struct job_totals, run->trace->demand.workloads.len);
    EACH (pod, run->pods) {
        if (pod->workload == NONE || !run->trace->demand.workloads.at[pod->workload].batch)
            continue;
        struct job_totals *totals = &by_workload[pod->workload];
        totals->pods++;
        totals->already_on_node += pod->already_on_node;
        if (pod->extras->idle || pod->extras->lost) {
            totals->idle += cpus_of(pod) * seconds(pod->extras->idle);
            totals->lost += cpus_of(pod) * seconds(pod->extras->lost);
        }
        if (pod->started != NEVER)
            count_pod(totals, run, pod);
    }
    return by_workload;
}

/* Slowdown is relative to the time that the job's work takes at its full parallelism, which no policy can
 * change. */
static struct job_figures figures_of(const struct run *run, const struct run_job *job,
                                     struct job_totals *totals)
{
    const struct workload *workload = job->workload;
    int32_t width = workload->gang == NONE ? 1 : run->trace->demand.gangs.at[workload->gang].size;
    size_t needed = (size_t)MAX(1, MIN(minimum_of(run, workload), workload->size));
    usec alone =
        MAX(SHORTEST_COUNTED, MAX(totals->longest, totals->total / MAX(1, MIN(width, workload->size))));
    usec end = MIN(job->finished, run->end);
    samples_sort(&totals->starts);
    struct job_figures figures = {
        .wait = (job->placed != NEVER ? job->placed : end) - job->submitted,
        .started = totals->starts.len >= needed ? totals->starts.at[needed - 1] : NEVER,
        .slowdown = MAX(1, (double)(end - job->submitted) / (double)alone),
        .idle = totals->idle,
        .lost = totals->lost,
    };
    vec_release(totals->starts);
    return figures;
}

struct arrival {
    usec submitted;
    struct job_figures *figures;
};

static int latest_first(const void *left, const void *right)
{
    const struct arrival *a = left;
    const struct arrival *b = right;
    return COMPARE(b->submitted, a->submitted);
}

static void find_starved(struct metrics *metrics, const struct run *run)
{
    VEC(struct arrival) arrivals = { 0 };
    for (size_t i = 0; i < run->jobs.len; i++)
        vec_push(arrivals, (struct arrival){ run->jobs.at[i].submitted, &metrics->jobs.at[i] });
    vec_sort(arrivals, latest_first);
    usec first_start_of_later = NEVER;
    size_t later = 0;
    EACH (arrival, arrivals) {
        for (; arrivals.at[later].submitted > arrival->submitted; later++)
            first_start_of_later = MIN(first_start_of_later, arrivals.at[later].figures->started);
        struct job_figures *job = arrival->figures;
        job->starved = first_start_of_later < MIN(job->started, arrival->submitted + job->wait) &&
                       (job->started == NEVER || job->slowdown >= STARVED_SLOWDOWN);
    }
    vec_release(arrivals);
}

/* Batch clusters are usually short of GPUs or other extended resources.  So waste is reported for CPU, and
 * for every extended resource that has any. */
static void add_waste(struct metrics *metrics, const struct run *run)
{
    const struct catalog *catalog = run->catalog;
    double *idle = NEW(double, catalog->resources.len);
    double *lost = NEW(double, catalog->resources.len);
    EACH (pod, run->pods) {
        if (!pod->extras->idle && !pod->extras->lost)
            continue;
        EACH (need, pod->shape->spec->requests->needs) {
            idle[need->resource] += (double)need->value * seconds(pod->extras->idle);
            lost[need->resource] += (double)need->value * seconds(pod->extras->lost);
        }
    }
    size_t first = metrics->summary.len;
    for (uint32_t resource = 0; resource < catalog->resources.len && !run->recorded; resource++) {
        double unit = resource == RESOURCE_CPU ? 1000 : 1;
        if (resource != RESOURCE_CPU && (resource < FIRST_SCALAR || idle[resource] + lost[resource] == 0))
            continue;
        metrics_add(metrics, idle[resource] / unit, "gangs.idle.%s_seconds",
                    catalog_resource_name(catalog, resource));
        metrics_add(metrics, lost[resource] / unit, "work_lost.%s_seconds",
                    catalog_resource_name(catalog, resource));
    }
    metrics_sort_from(metrics, first);
    free(idle);
    free(lost);
}

static void add_gangs(struct metrics *metrics, const struct run *run)
{
    int64_t gangs = 0;
    int64_t stuck = 0;
    for (size_t gang = 0; gang < run->trace->demand.gangs.len; gang++) {
        gangs += run->gangs[gang].minimum > 1 && run->trace->demand.gangs.at[gang].submitted <= run->end;
        stuck += run->gangs[gang].stuck;
    }
    metrics_add(metrics, (double)gangs, "gangs");
    metrics_add(metrics, (double)stuck, "gangs.deadlocked");
    add_waste(metrics, run);
}

static void measure(struct metrics *metrics, const struct run *run)
{
    struct job_totals *by_workload = sum_pods(run);
    EACH (job, run->jobs)
        vec_push(metrics->jobs,
                 figures_of(run, job, &by_workload[job->workload - run->trace->demand.workloads.at]));
    for (size_t i = 0; i < run->trace->demand.workloads.len; i++)
        vec_release(by_workload[i].starts);
    find_starved(metrics, run);

    samples waits = { 0 };
    int64_t unfinished = 0;
    int64_t failed = 0;
    int64_t starved = 0;
    double slowdown = 0;
    double worst = 0;
    EACH (job, run->jobs) {
        const struct job_figures *figures = vec_address(metrics->jobs, (size_t)(job - run->jobs.at));
        const struct job_totals *totals = &by_workload[job->workload - run->trace->demand.workloads.at];
        /* A job that was running before the trace began would only dilute the others' waits. */
        if (totals->pods == 0 || totals->already_on_node < totals->pods || figures->wait > 0)
            vec_push(waits, figures->wait);
        unfinished += job->finished == NEVER;
        failed += job->finished != NEVER && job->failed;
        starved += figures->starved;
        slowdown += figures->slowdown;
        worst = MAX(worst, figures->slowdown);
    }
    free(by_workload);
    if (run->jobs.len && waits.len == 0)
        vec_push(waits, 0);
    metrics_add(metrics, (double)run->jobs.len, "jobs");
    metrics_add(metrics, (double)failed, "jobs.failed");
    metrics_add(metrics, (double)unfinished, "jobs.unfinished");
    metrics_add(metrics, (double)starved, "jobs.starved");
    metrics_add_spread(metrics, "job_wait", &waits);
    if (run->jobs.len) {
        metrics_add(metrics, slowdown / (double)run->jobs.len, "slowdown.mean");
        metrics_add(metrics, worst, "slowdown.max");
    }
    vec_release(waits);
    add_gangs(metrics, run);
}

static const struct metric_info infos[] = {
    { "jobs", "jobs", "", .direction = NEITHER_IS_BETTER },
    { "jobs.unfinished", "jobs unfinished", "", LESS_IS_BETTER, 0, "Work", 50 },
    { "jobs.failed", "jobs failed", "", LESS_IS_BETTER, 0, "Work", 60 },
    { "jobs.starved", "jobs starved", "", .direction = LESS_IS_BETTER },
    { "job_wait.", "job wait", "s", .direction = LESS_IS_BETTER },
    { "job_wait.mean", "mean job wait", "s", LESS_IS_BETTER, METRIC_HEADLINE, "Waiting", 170 },
    { "job_wait.p99", "p99 job wait", "s", LESS_IS_BETTER, 0, "Waiting", 180 },
    { "slowdown.", "job slowdown", "", .direction = LESS_IS_BETTER },
    { "gangs", "gangs", "", .direction = NEITHER_IS_BETTER },
    { "gangs.deadlocked", "gangs deadlocked", "", .direction = LESS_IS_BETTER },
    { "gangs.idle.", "resource-seconds held by incomplete gangs", "", .direction = LESS_IS_BETTER },
    { "work_lost.", "resource-seconds lost", "", .direction = LESS_IS_BETTER },
    { "work_lost.cpu_seconds", "CPU-seconds lost", "", LESS_IS_BETTER, METRIC_OF_SCALING, "Disruption", 250 },
    { 0 },
};

const struct metric_set job_metrics = { infos, measure };
