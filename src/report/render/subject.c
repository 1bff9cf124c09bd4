#include "report/render/subject.h"

#include <math.h>

void subject_add_run(struct subject *subject, struct database *database, int64_t run_id)
{
    EACH (run, subject->runs)
        if (run->id == run_id)
            return;
    sqlite3_stmt *query = database_query(database, "SELECT name, end_s FROM runs WHERE run_id = ?1", run_id);
    while (database_step(database, query))
        vec_push(subject->runs, (struct shown_run){ run_id, mem_string(column_text(query, 0)),
                                                    sqlite3_column_double(query, 1) });
}

static void choose_latest(struct subject *subject, struct database *database)
{
    int64_t latest = database_find_run(database, NULL);
    subject->whole_file = true;
    subject->comparison_id =
        database_number(database, "SELECT max(comparison_id) FROM contender_runs WHERE run_id = ?1", latest);
    if (!subject->comparison_id)
        subject->sweep_id =
            database_number(database, "SELECT max(sweep_id) FROM sweep_runs WHERE run_id = ?1", latest);
    if (subject->comparison_id || subject->sweep_id)
        return;
    sqlite3_stmt *query = database_query(
        database,
        "SELECT run_id FROM (SELECT run_id FROM runs WHERE inputs IS (SELECT inputs FROM runs WHERE run_id = "
        "?1)"
        "  AND run_id NOT IN (SELECT run_id FROM sweep_runs UNION ALL"
        "    SELECT run_id FROM contender_runs WHERE run_id NOT IN (SELECT run_id FROM contenders))"
        "  ORDER BY run_id DESC LIMIT ?2) ORDER BY run_id",
        latest);
    sqlite3_bind_int(query, 2, MOST_RUNS_DRAWN);
    while (database_step(database, query))
        subject_add_run(subject, database, sqlite3_column_int64(query, 0));
}

static void add_contenders(struct subject *subject, struct database *database)
{
    sqlite3_stmt *query = database_query(database,
                                         "SELECT run_id, c.name, end_s FROM contenders c JOIN runs USING "
                                         "(run_id) WHERE comparison_id = ?1 ORDER BY position",
                                         subject->comparison_id);
    while (database_step(database, query))
        vec_push(subject->runs,
                 (struct shown_run){ sqlite3_column_int64(query, 0), mem_string(column_text(query, 1)),
                                     sqlite3_column_double(query, 2) });
}

static void number_duplicate_names(struct subject *subject)
{
    bool *shared = NEW(bool, subject->runs.len);
    EACH (run, subject->runs)
        EACH (other, subject->runs)
            shared[run - subject->runs.at] |= other != run && same(run->name, other->name);
    EACH (run, subject->runs) {
        if (!shared[run - subject->runs.at])
            continue;
        struct text name = { 0 };
        text_format(&name, "%s (run %lld)", run->name, (long long)run->id);
        free(run->name);
        run->name = name.at;
    }
    free(shared);
}

static usec shared_origin(const struct subject *subject, struct database *database)
{
    usec origin = subject->runs.len ? stored_origin(database, subject->runs.at[0].id) : 0;
    EACH (run, subject->runs)
        if (stored_origin(database, run->id) != origin)
            return 0;
    return origin;
}

void subject_complete(struct subject *subject, struct database *database)
{
    if (!subject->comparison_id && !subject->sweep_id && !subject->runs.len)
        choose_latest(subject, database);
    if (subject->comparison_id)
        add_contenders(subject, database);
    number_duplicate_names(subject);
    subject->origin = shared_origin(subject, database);
}

void subject_run_ids(const struct subject *subject, struct text *sql)
{
    if (subject->whole_file)
        text_format(sql, "SELECT run_id FROM runs");
    else if (subject->comparison_id)
        text_format(sql, "SELECT run_id FROM contender_runs WHERE comparison_id = %lld",
                    (long long)subject->comparison_id);
    else if (subject->sweep_id)
        text_format(sql, "SELECT run_id FROM sweep_runs WHERE sweep_id = %lld", (long long)subject->sweep_id);
    else
        EACH (run, subject->runs)
            text_format(sql, "%s%lld", run == subject->runs.at ? "" : ", ", (long long)run->id);
}

void subject_release(struct subject *subject)
{
    EACH (run, subject->runs)
        free(run->name);
    vec_release(subject->runs);
}

double stored_metric(struct database *database, int64_t run_id, const char *metric)
{
    double value = NAN;
    sqlite3_stmt *query =
        database_query(database, "SELECT value FROM summary WHERE run_id = ?1 AND metric = ?2", run_id);
    sqlite3_bind_text(query, 2, metric, -1, SQLITE_STATIC);
    while (database_step(database, query))
        value = sqlite3_column_double(query, 0);
    return value;
}

usec stored_origin(struct database *database, int64_t run_id)
{
    return database_number(database, "SELECT origin_us FROM runs WHERE run_id = ?1", run_id);
}

const char *setting_origin_text(const char *origin)
{
    static const char *const texts[][2] = { { "default", "assumed by default" },
                                            { "trace", "measured from the trace" },
                                            { "user agent", "from the scheduler's user agent" },
                                            { "image", "from the image of the kube-scheduler pod" },
                                            { "kubelets", "from the newest kubelet" },
                                            { "wording", "from the wording of the scheduler's messages" },
                                            { "policy", "set by the policy" },
                                            { "--set", "set with --set" } };
    for (size_t i = 0; i < ARRAY_LEN(texts); i++)
        if (same(origin, texts[i][0]))
            return texts[i][1];
    return origin;
}
