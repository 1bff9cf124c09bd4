#include "report/text/batch.h"

#include "report/render/format.h"
#include "report/render/subject.h"
#include "report/text/job_story.h"

enum { MOST_GROUPS = 12 };

static void print_resource_time(FILE *out, struct database *database, int64_t run_id, const char *label,
                                const char *prefix, const char *remark)
{
    struct text line = { 0 };
    sqlite3_stmt *query =
        database_query(database,
                       "SELECT replace(substr(metric, length(?2) + 1), '_seconds', ''), value FROM "
                       "summary WHERE run_id = ?1 AND instr(metric, ?2) = 1 AND value >= 1",
                       run_id);
    sqlite3_bind_text(query, 2, prefix, -1, SQLITE_STATIC);
    while (database_step(database, query))
        text_format(&line, "%s%s of %s time", line.len ? " and " : "",
                    seconds_text(sqlite3_column_double(query, 1)).text,
                    same(column_text(query, 0), "cpu") ? "CPU" : column_text(query, 0));
    if (line.len)
        print_labelled(out, label, "%s, %s", text_string(&line), remark);
    text_release(&line);
}

static void print_groups(FILE *out, struct database *database, int64_t run_id)
{
    const char *label = "Job waits by";
    sqlite3_stmt *query =
        database_query(database,
                       "SELECT dimension || ' ' || name, jobs, mean_wait_s, p90_wait_s, max_wait_s, "
                       "mean_slowdown FROM (SELECT *, "
                       "rowid r, count(*) OVER (PARTITION BY dimension) n, rank() OVER (PARTITION BY "
                       "dimension ORDER BY jobs DESC, "
                       "name) place FROM job_waits WHERE run_id = ?1) WHERE n > 1 AND place <= ?2 ORDER BY r",
                       run_id);
    sqlite3_bind_int(query, 2, MOST_GROUPS);
    for (; database_step(database, query); label = "") {
        if (*label)
            print_labelled(out, label, "%-26s %7s %10s %10s %10s %9s", "", "jobs", "mean wait", "p90", "max",
                           "slowdown");
        print_labelled(out, "", "%-26.26s %7s %10s %10s %10s %9.1f", column_text(query, 0),
                       count_text(sqlite3_column_double(query, 1)).text,
                       duration_text(column_time(query, 2)).text, duration_text(column_time(query, 3)).text,
                       duration_text(column_time(query, 4)).text, sqlite3_column_double(query, 5));
    }
}

void print_batch_summary(FILE *out, struct database *database, int64_t run_id)
{
    print_resource_time(out, database, run_id, "Held idle", "gangs.idle.",
                        "reserved by gangs that were not yet complete");
    print_resource_time(out, database, run_id, "Work lost", "work_lost.", "because pods were evicted");
    if (database_number(
            database,
            "SELECT (SELECT value FROM summary WHERE run_id = ?1 AND metric = 'gangs') > 0 OR (SELECT "
            "count(*) FROM job_waits WHERE run_id = ?1 AND dimension = 'queue') > 1",
            run_id))
        print_groups(out, database, run_id);
}

void print_gang_of_pod(FILE *out, struct database *database, int64_t run_id, int64_t pod_id)
{
    sqlite3_stmt *query = database_query(
        database,
        "SELECT p.namespace, coalesce(j.gang, p.owner, p.name), j.name IS NULL FROM pods p LEFT JOIN jobs j "
        "ON "
        "(j.run_id, j.namespace, j.name) = (?1, p.namespace, p.job) WHERE p.run_id = ?1 AND pod_id = ?2 "
        "LIMIT 1",
        run_id);
    sqlite3_bind_int64(query, 2, pod_id);
    while (database_step(database, query)) {
        struct job_story story = { out, database, run_id, column_text(query, 0), column_text(query, 1), "" };
        print_job_causes(&story, sqlite3_column_int(query, 2) ? "Its workload" : "Its gang");
        print_jobs_in_the_way(&story);
    }
}

enum { QUEUE, SIZE, MINIMUM, PRIORITY, OUTCOME, STARVED, STUCK, IDLE, LOST, GANG, WAIT, FIRST_INSTANT };

enum stage { SUBMITTED, ADMITTED, STARTED, FULLY_PLACED, FINISHED, STAGES };

static void print_job_times(FILE *out, sqlite3_stmt *job, usec origin)
{
    static const char *const labels[STAGES] = { "Submitted", "Admitted", "Started", "Fully placed", "Ended" };
    usec times[STAGES];
    for (enum stage stage = 0; stage < STAGES; stage++) {
        times[stage] = column_time(job, FIRST_INSTANT + (int)stage);
        if (times[stage] != NEVER && !(stage == ADMITTED && times[stage] == times[SUBMITTED]))
            print_labelled(out, labels[stage], "at %s%s%s", instant_text(origin, times[stage]).text,
                           stage == FINISHED ? ": " : "", stage == FINISHED ? column_text(job, OUTCOME) : "");
    }
    struct brief wait = duration_text(column_time(job, WAIT));
    const char *starved = sqlite3_column_int(job, STARVED) ? "; it starved while later jobs started" : "";
    if (times[STARTED] != NEVER)
        print_labelled(out, "Job wait", "%s%s", wait.text, starved);
    else if (column_time(job, WAIT) == 0 && times[FINISHED] == NEVER)
        print_labelled(out, "Job wait", "it %s, and was still waiting when the run ended",
                       times[ADMITTED] == NEVER ? "was never admitted" : "never started");
    else
        print_labelled(out, "Job wait", "it %s, and had waited %s when %s ended%s",
                       times[ADMITTED] == NEVER ? "was never admitted" : "never started", wait.text,
                       times[FINISHED] == NEVER ? "the run" : "it", starved);
}

static void print_job_row(FILE *out, sqlite3_stmt *job, usec origin, const char *namespace, const char *name)
{
    struct text gang = { 0 };
    if (sqlite3_column_int(job, MINIMUM) > 1)
        text_format(&gang, ", in a gang that needs %d at once", sqlite3_column_int(job, MINIMUM));
    if (*column_text(job, QUEUE))
        text_format(&gang, "; queue %s", column_text(job, QUEUE));
    print_labelled(out, "Job", "%s/%s: %s%s; priority %d", namespace, name,
                   counted_text(sqlite3_column_double(job, SIZE), "pod").text, text_string(&gang),
                   sqlite3_column_int(job, PRIORITY));
    text_release(&gang);
    print_job_times(out, job, origin);
    if (sqlite3_column_int(job, STUCK))
        print_labelled(
            out, "Deadlock",
            "some of the gang's pods occupy nodes but cannot work, and the others can never start");
    if (sqlite3_column_double(job, IDLE) >= 1)
        print_labelled(out, "Held idle", "%s of CPU time, while the gang was incomplete",
                       seconds_text(sqlite3_column_double(job, IDLE)).text);
    if (sqlite3_column_double(job, LOST) >= 1)
        print_labelled(out, "Work lost", "%s of CPU time, because pods were evicted",
                       seconds_text(sqlite3_column_double(job, LOST)).text);
}

/* The name may be a gang's.  If several Jobs had it, the one that waited longest is shown. */
bool print_job(FILE *out, struct database *database, int64_t run_id, const char *namespace, const char *name)
{
    bool found = false;
    usec origin = stored_origin(database, run_id);
    sqlite3_stmt *job =
        database_query(database,
                       "SELECT queue, size, minimum, priority, outcome, starved, deadlocked, idle_cpu_s, "
                       "lost_cpu_s, gang, wait_s, "
                       "submitted_s, admitted_s, started_s, placed_s, finished_s, name FROM jobs WHERE "
                       "run_id = ?1 AND namespace = ?2 AND "
                       "?3 IN (name, gang) AND gang IS NOT NULL ORDER BY name = ?3 DESC, wait_s DESC LIMIT 1",
                       run_id);
    sqlite3_bind_text(job, 2, namespace, -1, SQLITE_STATIC);
    sqlite3_bind_text(job, 3, name, -1, SQLITE_STATIC);
    for (; database_step(database, job); found = true) {
        struct job_story story = { out,
                                   database,
                                   run_id,
                                   namespace,
                                   column_text(job, GANG),
                                   column_text(job, sqlite3_column_count(job) - 1) };
        print_job_row(out, job, origin, namespace, story.job);
        print_job_causes(&story, "Root cause");
        print_jobs_in_the_way(&story);
    }
    return found;
}
