#include "tests/support/scenario.h"

#include <stdio.h>
#include <unistd.h>

#include "input/load.h"
#include "results/metrics/metric_info.h"
#include "results/store.h"

struct trace *trace_of(const char *text)
{
    struct error err;
    struct trace *trace = trace_load_text("test", text, &err);
    if (!trace) {
        fail_msg("%s", err.message);
        abort();
    }
    return trace;
}

struct policy *try_policy(const char *text, struct trace *trace, struct error *err)
{
    char folder[] = P_tmpdir "/podsim-test-XXXXXX";
    char path[sizeof folder + sizeof "/policy"];
    assert_non_null(mkdtemp(folder));
    snprintf(path, sizeof path, "%s/policy", folder);
    FILE *file = fopen(path, "w");
    assert_true(file && fputs(text, file) >= 0 && fclose(file) == 0);
    struct policy *policy = policy_load(path, NULL, 0, (struct permissions){ 0 }, trace, err);
    unlink(path);
    rmdir(folder);
    return policy;
}

struct policy *policy_of(const char *text, struct trace *trace)
{
    struct error err;
    struct policy *policy = try_policy(text && *text ? text : POLICY("use: [default]"), trace, &err);
    if (!policy) {
        fail_msg("%s", err.message);
        abort();
    }
    return policy;
}

static void store_in_memory(struct database *database, const struct run *run, struct error *err)
{
    struct metrics metrics = metrics_of(run);
    EACH (metric, metrics.summary)
        if (!metric_info_find(metric->name))
            fail_msg("the metric %s is not declared; add it to the infos of its metric set", metric->name);
    database_open(database, NULL, ACCESS_WRITE, err);
    results_store(database, run, &metrics, &(struct run_heading){ "test", "test", "[]", "", NULL }, false,
                  &(struct progress){ 0 });
    metrics_release(&metrics);
}

static void close_or_fail(struct database *database, const struct error *err)
{
    if (database_close(database))
        fail_msg("%s", err->message);
}

static char *rows_of(struct database *database, const char *sql)
{
    struct text out = { 0 };
    text_append(&out, "", 0);
    sqlite3_stmt *query = database_query(database, sql, 0);
    for (const char *separator = ""; database_step(database, query); separator = "; ") {
        for (int column = 0; column < sqlite3_column_count(query); column++) {
            text_format(&out, "%s", column ? " " : separator);
            if (sqlite3_column_type(query, column) == SQLITE_FLOAT)
                text_format(&out, "%.12g", sqlite3_column_double(query, column));
            else
                text_format(&out, "%s",
                            sqlite3_column_type(query, column) == SQLITE_NULL ? "-"
                                                                              : column_text(query, column));
        }
    }
    return out.at;
}

char *query_run(const struct run *run, const char *sql)
{
    struct error err = { "", "" };
    struct database database;
    store_in_memory(&database, run, &err);
    char *rows = rows_of(&database, sql);
    close_or_fail(&database, &err);
    return rows;
}

static void assert_same_table(struct database *fast, struct database *reference, const char *table)
{
    struct text sql = { 0 };
    text_format(&sql, "SELECT * FROM \"%s\"", table);
    char *left = rows_of(fast, text_string(&sql));
    char *right = rows_of(reference, text_string(&sql));
    size_t common = 0;
    while (left[common] && left[common] == right[common])
        common++;
    common -= MIN(common, 200);
    if (!same(left, right))
        fail_msg("the table %s differs:\nfast:      %.400s\nreference: %.400s", table, left + common,
                 right + common);
    free(left);
    free(right);
    text_release(&sql);
}

void assert_same_tables(const struct run *fast_run, const struct run *reference_run)
{
    struct error err = { "", "" };
    struct database fast;
    struct database reference;
    store_in_memory(&fast, fast_run, &err);
    store_in_memory(&reference, reference_run, &err);
    /* Comparing the schemas as well finds a table that only the reference run has. */
    assert_same_table(&fast, &reference, "sqlite_master");
    size_t compared = 0;
    sqlite3_stmt *tables = database_query(&fast, "SELECT name FROM sqlite_master WHERE type = 'table'", 0);
    for (; database_step(&fast, tables); compared++)
        assert_same_table(&fast, &reference, column_text(tables, 0));
    close_or_fail(&fast, &err);
    close_or_fail(&reference, &err);
    assert_true(compared > 0);
}

void check_scenario(void **state)
{
    const struct scenario *scenario = *state;
    struct trace *trace = trace_of(scenario->input);
    struct policy *policy = policy_of(scenario->policy, trace);
    struct error err = { "", "" };
    struct error reference_err = { "", "" };
    struct run *fast = policy_run(policy, trace, &(struct replay_options){ .seed = 1, .until = NEVER }, &err);
    struct run *reference =
        policy_run(policy, trace, &(struct replay_options){ .seed = 1, .until = NEVER, .reference = true },
                   &reference_err);
    char *rows = fast ? query_run(fast, scenario->sql) : mem_string(err.message);
    assert_string_equal(rows, scenario->expected);
    if (fast && reference)
        assert_same_tables(fast, reference);
    else
        assert_string_equal(fast ? "the run succeeds" : err.message,
                            reference ? "the run succeeds" : reference_err.message);
    free(rows);
    run_destroy(fast);
    run_destroy(reference);
    policy_destroy(policy);
    trace_destroy(trace);
}

void check_policy_mistake(void **state)
{
    const struct policy_mistake *row = *state;
    struct trace *trace = trace_of(NODE("n", "64", "", "") POD("p", "1", "", ""));
    struct error err = { "", "" };
    assert_null(try_policy(row->policy, trace, &err));
    assert_contains(err.message, row->message);
    trace_destroy(trace);
}
