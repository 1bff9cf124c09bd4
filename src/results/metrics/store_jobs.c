/* store_jobs.c - write the tables `jobs`, `job_waits` and `job_causes` */
#include <stdio.h>

#include "base/hash.h"
#include "results/db/rows.h"
#include "results/metrics/jobs.h"

static const struct run_gang *run_gang_of(const struct run *run, const struct workload *workload)
{
    return workload->gang == NONE ? NULL : &run->gangs[workload->gang];
}

static const char *queue_of(const struct run *run, const struct workload *workload)
{
    return run_gang_of(run, workload) ? catalog_text(run->catalog, run_gang_of(run, workload)->queue)
                                      : "default";
}

static int32_t priority_of(const struct run *run, const struct workload *workload)
{
    return workload->gang == NONE ? 0 : run->trace->demand.gangs.at[workload->gang].priority;
}

struct gang_total {
    const struct run_gang_wait *latest;
    usec duration;
};

static void store_causes(struct database *database, int64_t run_id, const struct run *run)
{
    const struct catalog *catalog = run->catalog;
    VEC(struct gang_total) totals = { 0 };
    struct map indices = { 0 };
    EACH (period, run->gang_waits) {
        uint64_t key =
            hash_mix(key_pair(period->gang, period->reason.cause), (uintptr_t)period->reason.detail);
        if (!gang_wait_counts(period))
            continue;
        if (map_index(&indices, key) == NONE) {
            map_set_index(&indices, key, totals.len);
            vec_push(totals, (struct gang_total){ period, 0 });
        }
        struct gang_total *total = vec_address(totals, map_index(&indices, key));
        total->duration += period->duration;
        total->latest = period->ended >= total->latest->ended ? period : total->latest;
    }
    struct rows rows = rows_open(database, "job_causes", run_id);
    EACH (total, totals) {
        const struct run_gang_wait *latest = total->latest;
        const struct gang *gang = &run->trace->demand.gangs.at[latest->gang];
        rows_add(&rows, text_cell(catalog_text(catalog, gang->namespace)),
                 text_cell(catalog_text(catalog, gang->name)), text_cell(cause_name(latest->reason.cause)),
                 text_cell(latest->reason.detail), time_cell(total->duration), time_cell(latest->reason.seen),
                 text_cell(latest->message));
    }
    rows_close(&rows);
    vec_release(totals);
    map_release(&indices);
}

void store_jobs(struct database *database, int64_t run_id, const struct run *run,
                const struct metrics *metrics)
{
    const struct catalog *catalog = run->catalog;
    struct rows rows = rows_open(database, "jobs", run_id);
    EACH (job, run->jobs) {
        const struct workload *workload = job->workload;
        const struct job_figures *figures = &metrics->jobs.at[job - run->jobs.at];
        const struct run_gang *gang = run_gang_of(run, workload);
        const char *ending = job->failed ? "failed" : "succeeded";
        rows_add(&rows, text_cell(catalog_text(catalog, workload->namespace)),
                 text_cell(catalog_text(catalog, workload->name)), text_cell(queue_of(run, workload)),
                 integer_cell(workload->size), time_cell(job->submitted), time_cell(job->placed),
                 time_cell(job->finished), text_cell(catalog_text(catalog, workload->kind_name)),
                 text_cell(job->finished == NEVER ? "unfinished" : ending),
                 text_cell(catalog_text(catalog, gang ? run->trace->demand.gangs.at[workload->gang].name
                                                      : workload->name)),
                 integer_cell(gang ? gang->minimum : 1), integer_cell(priority_of(run, workload)),
                 time_cell(gang ? gang->admitted : NEVER), time_cell(figures->started),
                 time_cell(figures->wait), real_cell(figures->slowdown), real_cell(figures->idle),
                 real_cell(figures->lost), integer_cell(figures->starved), integer_cell(gang && gang->stuck));
    }
    rows_close(&rows);
    store_causes(database, run_id, run);
}

enum dimension { BY_QUEUE, BY_PRIORITY, BY_SIZE, DIMENSIONS };

struct member {
    const char *queue; /* empty unless the dimension is BY_QUEUE */
    int64_t number;
    const struct job_figures *figures;
};

static int by_group(const struct member *a, const struct member *b)
{
    return a->queue != b->queue ? strcmp(a->queue, b->queue) : COMPARE(a->number, b->number);
}

static int by_group_and_wait(const void *left, const void *right)
{
    const struct member *a = left;
    const struct member *b = right;
    int order = by_group(a, b);
    order = order ? order : COMPARE(a->figures->wait, b->figures->wait);
    return order ? order : COMPARE(a->figures, b->figures);
}

/* Job sizes are grouped in ranges that end at 1, 2, 4, 8 and so on. */
static struct member member_of(const struct run *run, const struct run_job *job, enum dimension dimension)
{
    const struct workload *workload = job->workload;
    int32_t size = workload->gang == NONE ? workload->size : run->trace->demand.gangs.at[workload->gang].size;
    struct member member = { dimension == BY_QUEUE ? queue_of(run, workload) : "", dimension == BY_SIZE,
                             NULL };
    if (dimension == BY_PRIORITY)
        member.number = priority_of(run, workload);
    while (dimension == BY_SIZE && member.number < size)
        member.number *= 2;
    return member;
}

static void add_group(struct database *database, int64_t run_id, enum dimension dimension,
                      const struct member *members, size_t count)
{
    static const char *const names[DIMENSIONS] = { "queue", "priority", "size" };
    struct brief name;
    samples waits = { 0 };
    double slowdown = 0;
    int64_t starved = 0;
    if (dimension == BY_SIZE && members->number > 2)
        snprintf(name.text, sizeof name.text, "%d-%d", (int)(members->number / 2 + 1), (int)members->number);
    else
        snprintf(name.text, sizeof name.text, "%d", (int)members->number);
    for (size_t i = 0; i < count; i++) {
        vec_push(waits, members[i].figures->wait);
        slowdown += members[i].figures->slowdown;
        starved += members[i].figures->starved;
    }
    struct rows rows = rows_open(database, "job_waits", run_id);
    rows_add(&rows, text_cell(names[dimension]),
             text_cell(dimension == BY_QUEUE ? members->queue : name.text), integer_cell((int64_t)count),
             real_cell(samples_mean(&waits)), time_cell(samples_percentile(&waits, 90)),
             time_cell(samples_percentile(&waits, 100)), real_cell(slowdown / (double)count),
             integer_cell(starved));
    rows_close(&rows);
    vec_release(waits);
}

void store_job_waits(struct database *database, int64_t run_id, const struct run *run,
                     const struct metrics *metrics)
{
    for (enum dimension dimension = 0; dimension < DIMENSIONS; dimension++) {
        VEC(struct member) members = { 0 };
        EACH (job, run->jobs) {
            vec_push(members, member_of(run, job, dimension));
            vec_last(members).figures = &metrics->jobs.at[job - run->jobs.at];
        }
        vec_sort(members, by_group_and_wait);
        for (size_t first = 0, end = 0; first < members.len; first = end) {
            while (end < members.len && by_group(&members.at[first], &members.at[end]) == 0)
                end++;
            add_group(database, run_id, dimension, members.at + first, end - first);
        }
        vec_release(members);
    }
}
