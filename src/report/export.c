/* export.c - CSV and JSON */
#include "report/export.h"

#include <math.h>

#include "base/suggest.h"
#include "report/escape.h"

static void put_csv_rows(FILE *out, struct database *database, sqlite3_stmt *query)
{
    int columns = sqlite3_column_count(query);
    for (int column = 0; column < columns; column++)
        fprintf(out, "%s%c", sqlite3_column_name(query, column), column + 1 < columns ? ',' : '\n');
    while (database_step(database, query)) {
        for (int column = 0; column < columns; column++) {
            int type = sqlite3_column_type(query, column);
            if (type == SQLITE_FLOAT)
                fprintf(out, "%.15g", sqlite3_column_double(query, column));
            else if (type == SQLITE_INTEGER)
                fputs(column_text(query, column), out);
            else if (type != SQLITE_NULL)
                put_csv(out, column_text(query, column));
            fputc(column + 1 < columns ? ',' : '\n', out);
        }
    }
}

/* The name goes into SQL only once it is found among the schema's. */
static void compose_table_query(struct text *sql, struct database *database, const struct subject *subject,
                                const char *table)
{
    struct suggestion nearest = { 0 };
    bool by_run = false;
    sqlite3_stmt *query = database_query(
        database,
        "SELECT name, (SELECT name FROM pragma_table_info(t.name)) = 'run_id' FROM pragma_table_list t "
        "WHERE name NOT GLOB 'sqlite_*' AND name NOT GLOB '*[^a-z_]*' GROUP BY name",
        0);
    VEC(char *) names = { 0 };
    while (database_step(database, query)) {
        vec_push(names, mem_string(column_text(query, 0)));
        suggestion_consider(&nearest, table, vec_last(names));
        if (same(vec_last(names), table)) {
            text_format(sql, "SELECT * FROM \"%s\"", table);
            by_run = sqlite3_column_int(query, 1);
        }
    }
    if (by_run) {
        text_format(sql, " WHERE run_id IN (");
        subject_run_ids(subject, sql);
        text_format(sql, ")");
    } else if (!sql->len && !database->failed) {
        error_format(database->err, "%s: there is no table \"%s\"; %spodsim-results(5) lists them",
                     database->path, table, suggestion_text(&nearest).text);
        database->failed = true;
    }
    EACH (name, names)
        free(*name);
    vec_release(names);
}

void export_csv(FILE *out, struct database *database, const struct subject *subject, const char *table)
{
    struct text sql = { 0 };
    if (table) {
        compose_table_query(&sql, database, subject, table);
    } else if (subject->comparison_id && !subject->whole_file) {
        text_format(
            &sql, "SELECT name AS run, metric, unit, baseline, value, difference, low, high, d.verdict FROM "
                  "differences d JOIN contenders USING (comparison_id, position) WHERE comparison_id = ?1 "
                  "ORDER BY position, d.rowid");
    } else if (subject->sweep_id && !subject->whole_file) {
        text_format(&sql,
                    "SELECT point, name, standing, metric, value FROM sweep_points JOIN sweep_scores USING "
                    "(sweep_id, point) JOIN sweep_goals USING (sweep_id, position) WHERE sweep_id = ?1 "
                    "ORDER BY point, position");
    } else {
        text_format(&sql,
                    "SELECT run_id, name AS run, policy, seed, metric, value FROM summary JOIN runs USING "
                    "(run_id) WHERE run_id IN (");
        subject_run_ids(subject, &sql);
        text_format(&sql, ") ORDER BY run_id, metric");
    }
    int64_t id = subject->comparison_id ? subject->comparison_id : subject->sweep_id;
    put_csv_rows(out, database, database_query(database, text_string(&sql), id));
    text_release(&sql);
}

/* A whole number has no ".0", so that counts read as integers. */
static json_t *column_json(sqlite3_stmt *query, int column)
{
    int type = sqlite3_column_type(query, column);
    if (type == SQLITE_INTEGER)
        return json_integer(sqlite3_column_int64(query, column));
    if (type != SQLITE_FLOAT)
        return type == SQLITE_NULL ? json_null() : json_text(column_text(query, column));
    double value = sqlite3_column_double(query, column);
    if (!isfinite(value))
        return json_null();
    return fabs(value) < 1e15 && value == floor(value) ? json_integer((json_int_t)value) : json_real(value);
}

/* An object for each row, from column `first` on. */
static json_t *rows_json(struct database *database, const char *sql, int64_t id, int first)
{
    json_t *rows = json_array();
    for (sqlite3_stmt *query = database_query(database, sql, id); database_step(database, query);) {
        json_t *row = json_object();
        for (int column = first; column < sqlite3_column_count(query); column++)
            json_object_set_new(row, sqlite3_column_name(query, column), column_json(query, column));
        json_array_append_new(rows, row);
    }
    return rows;
}

/* Give each parent a member for each table, with the rows whose first column, `key`, is the parent's. */
static json_t *with_tables(struct database *database, json_t *parents, const char *key,
                           const char *const *tables)
{
    for (size_t i = 0; i < json_array_size(parents); i++) {
        json_t *parent = json_array_get(parents, i);
        for (const char *const *table = tables; *table; table++) {
            char sql[128];
            snprintf(sql, sizeof sql, "SELECT * FROM %s WHERE %s = ?1", *table, key);
            json_object_set_new(
                parent, *table,
                rows_json(database, sql, json_integer_value(json_object_get(parent, key)), 1));
        }
    }
    return parents;
}

static json_t *summary_json(struct database *database, int64_t run_id)
{
    json_t *summary = json_object();
    sqlite3_stmt *query =
        database_query(database, "SELECT metric, value FROM summary WHERE run_id = ?1", run_id);
    while (database_step(database, query))
        json_object_set_new(summary, column_text(query, 0), column_json(query, 1));
    return summary;
}

static json_t *runs_json(struct database *database, const struct subject *subject)
{
    static const char *const tables[] = { "pending_histogram", "cause_totals", "settings", "notes", NULL };
    struct text sql = { 0 };
    text_format(&sql, "SELECT run_id, name, policy, seed, inputs, command, end_s, podsim_version FROM runs "
                      "WHERE run_id IN (");
    subject_run_ids(subject, &sql);
    text_format(&sql, ")");
    json_t *runs = rows_json(database, sql.at, 0, 0);
    text_release(&sql);
    for (size_t i = 0; i < json_array_size(runs); i++) {
        json_t *run = json_array_get(runs, i);
        json_object_set_new(run, "summary",
                            summary_json(database, json_integer_value(json_object_get(run, "run_id"))));
    }
    return with_tables(database, runs, "run_id", tables);
}

static json_t *groups_json(struct database *database, const struct subject *subject, const char *table,
                           const char *key, int64_t id, const char *const *tables)
{
    char sql[128];
    snprintf(sql, sizeof sql, "SELECT * FROM %s WHERE %s = ?1 OR %d", table, key, subject->whole_file);
    return with_tables(database, rows_json(database, sql, id, 0), key, tables);
}

void export_json(FILE *out, struct database *database, const struct subject *subject)
{
    static const char *const of_comparisons[] = { "contenders",        "contender_runs",   "differences",
                                                  "group_differences", "comparison_notes", NULL };
    static const char *const of_sweeps[] = { "sweep_goals",  "sweep_points", "sweep_values",
                                             "sweep_scores", "sweep_runs",   NULL };
    json_t *tree = json_pack(
        "{so so so}", "comparisons",
        groups_json(database, subject, "comparisons", "comparison_id", subject->comparison_id,
                    of_comparisons),
        "sweeps", groups_json(database, subject, "sweeps", "sweep_id", subject->sweep_id, of_sweeps), "runs",
        runs_json(database, subject));
    if (!database->failed) {
        json_dumpf(tree, out, JSON_REAL_PRECISION(15) | JSON_INDENT(2));
        fputc('\n', out);
    }
    json_decref(tree);
}
