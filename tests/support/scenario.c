#include "tests/support/scenario.h"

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

struct policy *policy_of(const char *text, struct trace *trace)
{
    struct error err;
    struct policy *policy = policy_load_text("policy", text ? text : "", &trace->catalog, &err);
    if (policy && policy_prepare(policy, trace, &err))
        fail_msg("%s", err.message);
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
