#include "tests/support/scenario.h"

#include <stdio.h>
#include <unistd.h>

#include "input/load.h"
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
    struct policy *policy = policy_load(path, NULL, 0, (struct grants){ 0 }, trace, err);
    unlink(path);
    rmdir(folder);
    return policy;
}

struct policy *policy_of(const char *text, struct trace *trace)
{
    struct error err;
    struct policy *policy = text ? try_policy(text, trace, &err)
                                 : policy_load("default", NULL, 0, (struct grants){ 0 }, trace, &err);
    if (!policy) {
        fail_msg("%s", err.message);
        abort();
    }
    return policy;
}

char *query_run(const struct run *run, const char *sql)
{
    struct error err = { "", "" };
    struct database database;
    struct text out = { 0 };
    struct metrics metrics = metrics_of(run);
    database_open(&database, NULL, ACCESS_WRITE, &err);
    results_store(&database, run, &metrics, &(struct run_heading){ "test", "test", "[]", "", NULL }, false,
                  &(struct progress){ 0 });
    text_append(&out, "", 0);
    sqlite3_stmt *query = database_query(&database, sql, 0);
    for (const char *separator = ""; database_step(&database, query); separator = "; ") {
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
    metrics_release(&metrics);
    if (database_close(&database))
        fail_msg("%s", err.message);
    return out.at;
}

void check_scenario(void **state)
{
    const struct scenario *scenario = *state;
    struct trace *trace = trace_of(scenario->input);
    struct policy *policy = policy_of(scenario->policy, trace);
    for (int reference = 0; reference < 2; reference++) {
        struct error err;
        struct run *run =
            policy_run(policy, trace,
                       &(struct replay_options){ .seed = 1, .until = NEVER, .reference = reference }, &err);
        char *rows = run ? query_run(run, scenario->sql) : mem_string(err.message);
        assert_string_equal(rows, scenario->expected);
        free(rows);
        run_destroy(run);
    }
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
