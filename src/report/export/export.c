/* export.c - CSV and JSON */
#include "report/export/export.h"

#include <math.h>

#include "base/map.h"
#include "base/suggest.h"
#include "report/render/escape.h"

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
        "SELECT name, (SELECT name FROM pragma_table_info(t.name)) = 'run_id' FROM "
        "(SELECT name, type FROM sqlite_master UNION SELECT name, type FROM sqlite_temp_master) t "
        "WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*' AND name NOT GLOB '*[^a-z_]*' GROUP BY "
        "name",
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

json_t *row_json(sqlite3_stmt *query, int first_column)
{
    json_t *row = json_object();
    for (int column = first_column; column < sqlite3_column_count(query); column++)
        json_object_set_new(row, sqlite3_column_name(query, column), column_json(query, column));
    return row;
}

/* Give each parent the rows of `table` whose first column is its id: as a list, or the summary as one object.
 * The table is read once, since a sweep can have thousands of runs. */
static void attach_rows(struct database *database, const char *table, json_t *parents,
                        const struct map *by_id)
{
    bool keyed = same(table, "summary");
    for (size_t i = 0; i < json_array_size(parents); i++)
        json_object_set_new(json_array_get(parents, i), table, keyed ? json_object() : json_array());
    char sql[64];
    snprintf(sql, sizeof sql, "SELECT * FROM %s", table);
    for (sqlite3_stmt *query = database_query(database, sql, 0); database_step(database, query);) {
        json_t *rows = json_object_get(map_pointer(by_id, column_index(query, 0)), table);
        if (rows && keyed)
            json_object_set_new(rows, column_text(query, 1), column_json(query, 2));
        else if (rows)
            json_array_append_new(rows, row_json(query, 1));
    }
}

/* An object for each row of the query, whose first column is an id, with a member for each of
 * the `tables`. */
static json_t *nested_json(struct database *database, sqlite3_stmt *query, const char *const *tables)
{
    json_t *parents = json_array();
    struct map by_id = { 0 };
    while (database_step(database, query)) {
        json_t *parent = row_json(query, 0);
        map_set_pointer(&by_id, column_index(query, 0), parent);
        json_array_append_new(parents, parent);
    }
    for (const char *const *table = tables; *table; table++)
        attach_rows(database, *table, parents, &by_id);
    map_release(&by_id);
    return parents;
}

static json_t *runs_json(struct database *database, const struct subject *subject)
{
    static const char *const tables[] = { "summary", "pending_histogram", "cause_totals", "settings", "notes",
                                          NULL };
    struct text sql = { 0 };
    text_format(&sql, "SELECT run_id, name, policy, seed, inputs, command, end_s, podsim_version FROM runs "
                      "WHERE run_id IN (");
    subject_run_ids(subject, &sql);
    text_format(&sql, ")");
    json_t *runs = nested_json(database, database_query(database, sql.at, 0), tables);
    text_release(&sql);
    return runs;
}

static json_t *comparisons_json(struct database *database, const struct subject *subject)
{
    static const char *const tables[] = {
        "contenders",       "contender_runs",  "differences",           "group_differences",
        "comparison_notes", "first_decisions", "first_decision_scores", NULL
    };
    sqlite3_stmt *query = database_query(database, "SELECT * FROM comparisons WHERE comparison_id = ?1 OR ?2",
                                         subject->comparison_id);
    sqlite3_bind_int(query, 2, subject->whole_file);
    return nested_json(database, query, tables);
}

static json_t *sweeps_json(struct database *database, const struct subject *subject)
{
    static const char *const tables[] = { "sweep_goals",  "sweep_points", "sweep_values",
                                          "sweep_scores", "sweep_runs",   NULL };
    sqlite3_stmt *query =
        database_query(database, "SELECT * FROM sweeps WHERE sweep_id = ?1 OR ?2", subject->sweep_id);
    sqlite3_bind_int(query, 2, subject->whole_file);
    return nested_json(database, query, tables);
}

void export_json(FILE *out, struct database *database, const struct subject *subject)
{
    json_t *tree = json_object();
    json_object_set_new(tree, "comparisons", comparisons_json(database, subject));
    json_object_set_new(tree, "sweeps", sweeps_json(database, subject));
    json_object_set_new(tree, "runs", runs_json(database, subject));
    if (!database->failed) {
        json_dumpf(tree, out, JSON_REAL_PRECISION(15) | JSON_INDENT(2));
        fputc('\n', out);
    }
    json_decref(tree);
}
